/* Our elimination: a matrix is read once, inverted in registers, and written once. It wins wherever
 * the matrix fits them. */
#include "kernels/dense/inverse_pivoted.h"
#include "variants/common/rescue.h"

const gt_variant inverse_pivoted = {BUILT_IN_VARIANT, .name = "pivoted",
                                    .description =
                                        "our Gauss-Jordan elimination with pivoting, in registers",
                                    RESCUED_VARIANT(inverse_pivoted_kernel)};
