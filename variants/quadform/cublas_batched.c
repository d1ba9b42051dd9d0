/* The two products of cublas-loop, each for many vectors at once. The launches are gone, but every
 * Q w is written to memory and read back. */
#include "variants/quadform/library.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return library_create(plan, operands, INT64_MAX, BLOCK_BYTES, reals_in(operands->dtype), true,
                          error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return library_run(plan, operands, library_two_products, error);
}

const gt_variant quadform_cublas_batched = {
    BUILT_IN_VARIANT,
    .name = "cublas-batched",
    .description = "two batched products, with no loop over the vectors",
    .kind = GT_VENDOR,
    .flags = GT_CAPTURABLE,
    .state_size = sizeof(library),
    .create = create,
    .run = run,
};
