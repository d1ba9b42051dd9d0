/* The safe default, and the quickest for a dense matrix: the fewest products that the tolerance
 * needs. */
#include "variants/expm/dense/on_device.h"
#include "variants/expm/dense/powers.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return algebra_create(plan, &device_algebra, operands, POWERS_MATRICES, gt_plan_state(plan),
                          error);
}

const gt_variant expm_powers_cublas = {
    BUILT_IN_VARIANT,
    .name = "powers-cublas",
    .description = "Paterson-Stockmeyer on cuBLAS, planned from norms of powers",
    .kind = GT_VENDOR,
    .flags = GT_BLOCKS_HOST,
    .params = PARAMS(ARITHMETIC_PARAM("f32")),
    .state_size = sizeof(algebra),
    .create = create,
    .run = powers_run,
};
