/* Our Cholesky inversion, for positive definite matrices: about half the arithmetic of the pivoted
 * kernel, and no search. */
#include "kernels/dense/inverse_cholesky.h"
#include "variants/common/rescue.h"
#include "variants/inverse/inverse.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    GT_TRY(inverse_needs_hpd(plan, error));
    return rescued_create_as(plan, operands, true, error);
}

const gt_variant inverse_cholesky = {
    BUILT_IN_VARIANT, .name = "cholesky", .description = "our Cholesky inversion, in registers",
    TILED_STEPS(inverse_cholesky_kernel, GT_WRITES_ONCE, rescued_plan, create, rescued_run)};
