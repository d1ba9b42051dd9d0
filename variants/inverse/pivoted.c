/* Our elimination: a matrix is read once, inverted in registers, and written once. It wins wherever
 * the matrix fits them. */
#include "kernels/dense/inverse_pivoted.h"
#include "variants/common/rescue.h"

static bool allows(const gt_candidate *candidate) {
    return tiled_allows(&inverse_pivoted_kernel, candidate);
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return rescued_create(&inverse_pivoted_kernel, plan, operands, false, error);
}

const gt_variant inverse_pivoted = {
    BUILT_IN_VARIANT, .name = "pivoted",
    .description = "our Gauss-Jordan elimination with pivoting, in registers", RESCUED_VARIANT};
