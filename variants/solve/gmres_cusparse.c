/* GMRES as library calls, for a matrix on which BiCGSTAB breaks down or wanders. */
#include "variants/common/backend/vendor.h"
#include "variants/solve/engine/gmres.h"
#include "variants/solve/precondition/choice.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return gmres_create(plan, operands, &vendor_backend, chosen_preconditioner(plan), error);
}

const gt_variant solve_gmres_cusparse = {
    BUILT_IN_VARIANT,
    .name = "gmres-cusparse",
    .description = "restarted GMRES on cuSPARSE and cuBLAS",
    .kind = GT_VENDOR,
    .params = PARAMS(GENERAL_PRECOND_PARAM, RESTART_PARAM),
    GMRES_STEPS,
};
