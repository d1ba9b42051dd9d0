/* The two products of cublas-loop, each for many vectors at once. The launches are gone, but every
 * Q w is written to memory and read back. */
#include "variants/quadform/library.h"

const gt_variant quadform_cublas_batched = {
    BUILT_IN_VARIANT,
    .name = "cublas-batched",
    .description = "two batched products, with no loop over the vectors",
    .kind = GT_VENDOR,
    LIBRARY_STEPS(.step = library_two_products),
};
