/* CG as library calls. Its launches and two waits an iteration stop mattering once a product takes
 * a few hundred microseconds. */
#include "variants/common/backend/vendor.h"
#include "variants/solve/engine/hosted.h"
#include "variants/solve/precondition/choice.h"

const gt_variant solve_cg_cusparse = {
    BUILT_IN_VARIANT,
    .name = "cg-cusparse",
    .description = "conjugate gradients on cuSPARSE and cuBLAS",
    .kind = GT_VENDOR,
    .params = PARAMS(SYMMETRIC_PRECOND_PARAM, VENDOR_SPACE_PARAM),
    HOSTED_SOLVER(METHOD_CG, .backend = &vendor_backend, .choose = chosen_preconditioner),
};
