/* What people write first: two batched products and a maximum for each vector. With a few
 * thousand matrices, each launch has so little to do that the card draws little power. */
#include "variants/quadform/library.h"

const gt_variant quadform_cublas_loop = {
    BUILT_IN_VARIANT,
    .name = "cublas-loop",
    .description = "a loop over the vectors, with two batched products for each",
    .kind = GT_NAIVE,
    LIBRARY_STEPS(.step = library_two_products, .takes_one_vector = true),
};
