/* CG as library calls. Its launches and two waits an iteration stop mattering once a product takes
 * a few hundred microseconds. */
#include "variants/solve/krylov/cg.h"
#include "variants/solve/krylov/vendor_space.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return krylov_create(plan, operands, &cg_method, &vendor_space, error);
}

const gt_variant solve_cg_cusparse = {
    BUILT_IN_VARIANT,
    .name = "cg-cusparse",
    .description = "conjugate gradients on cuSPARSE and cuBLAS",
    .kind = GT_VENDOR,
    .flags = GT_BLOCKS_HOST,
    .params = VENDOR_SPACE_PARAMS,
    KRYLOV_STEPS,
};
