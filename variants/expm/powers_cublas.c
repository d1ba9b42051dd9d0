/* The safe default past the sizes of `fused`, and the quickest there for a dense matrix: the fewest
 * products that the tolerance needs. It takes the members of a batch in turn. */
#include "variants/expm/dense/on_device.h"
#include "variants/expm/dense/powers.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return powers_create(plan, &device_algebra, operands, 1, error);
}

const gt_variant expm_powers_cublas = {
    BUILT_IN_VARIANT,
    .name = "powers-cublas",
    .description = "Paterson-Stockmeyer on cuBLAS, planned from norms of powers",
    .kind = GT_VENDOR,
    .flags = GT_BLOCKS_HOST | GT_TAKES_STACKS,
    .params = PARAMS(ARITHMETIC_PARAM("f32")),
    .state_size = sizeof(powers),
    .create = create,
    .run = powers_run,
};
