/* BiCGSTAB as library calls. An iteration costs twice CG's, and the matrix need not be symmetric.
 */
#include "variants/solve/krylov/bicgstab.h"
#include "variants/solve/krylov/vendor_space.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return krylov_create(plan, operands, &bicgstab_method, &vendor_space, error);
}

const gt_variant solve_bicgstab_cusparse = {
    BUILT_IN_VARIANT,
    .name = "bicgstab-cusparse",
    .description = "BiCGSTAB on cuSPARSE and cuBLAS",
    .kind = GT_VENDOR,
    .flags = GT_BLOCKS_HOST,
    .params = VENDOR_SPACE_PARAMS,
    KRYLOV_STEPS,
};
