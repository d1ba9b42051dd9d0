/* Our Cholesky inversion, for positive definite matrices: about half the arithmetic of the pivoted
 * kernel, and no search. */
#include "kernels/dense/inverse_cholesky.h"
#include "variants/common/rescue.h"
#include "variants/inverse/inverse.h"

static bool allows(const gt_candidate *candidate) {
    return tiled_allows(&inverse_cholesky_kernel, candidate);
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    GT_TRY(inverse_needs_hpd(plan, error));
    return rescued_create(&inverse_cholesky_kernel, plan, operands, true, error);
}

const gt_variant inverse_cholesky = {BUILT_IN_VARIANT, .name = "cholesky",
                                     .description = "our Cholesky inversion, in registers",
                                     RESCUED_VARIANT};
