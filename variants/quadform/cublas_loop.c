/* What people write first: two batched products and a maximum for each vector. With a few
 * thousand matrices, each launch has so little to do that the card draws little power. */
#include "variants/quadform/library.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return library_create(plan, operands, 1, BLOCK_BYTES, reals_in(operands->dtype), true, error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return library_run(plan, operands, library_two_products, error);
}

const gt_variant quadform_cublas_loop = {
    BUILT_IN_VARIANT,
    .name = "cublas-loop",
    .description = "a loop over the vectors, with two batched products for each",
    .kind = GT_NAIVE,
    .flags = GT_CAPTURABLE,
    .state_size = sizeof(library),
    .create = create,
    .run = run,
};
