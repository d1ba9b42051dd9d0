/* BiCGSTAB as library calls. An iteration costs twice CG's, and the matrix need not be symmetric.
 */
#include "variants/common/backend/vendor.h"
#include "variants/solve/engine/hosted.h"
#include "variants/solve/precondition/choice.h"

const gt_variant solve_bicgstab_cusparse = {
    BUILT_IN_VARIANT,
    .name = "bicgstab-cusparse",
    .description = "BiCGSTAB on cuSPARSE and cuBLAS",
    .kind = GT_VENDOR,
    .params = PARAMS(GENERAL_PRECOND_PARAM, VENDOR_SPACE_PARAM),
    HOSTED_SOLVER(METHOD_BICGSTAB, .backend = &vendor_backend, .choose = chosen_preconditioner),
};
