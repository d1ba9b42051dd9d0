/* GMRES as library calls, for a matrix on which BiCGSTAB breaks down or wanders. */
#include "variants/common/backend/vendor.h"
#include "variants/solve/engine/gmres.h"
#include "variants/solve/precondition/choice.h"

const gt_variant solve_gmres_cusparse = {
    BUILT_IN_VARIANT,
    .name = "gmres-cusparse",
    .description = "restarted GMRES on cuSPARSE and cuBLAS",
    .kind = GT_VENDOR,
    .params = PARAMS(GENERAL_PRECOND_PARAM, RESTART_PARAM),
    GMRES_SOLVER(.backend = &vendor_backend, .choose = chosen_preconditioner),
};
