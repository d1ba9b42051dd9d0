/* The first algorithm that cuBLASLt's heuristic gives, with the bias and the activation fused. It
 * is what most frameworks run, so it is the baseline and the safe default. */
#include "variants/matmul/lt.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    lt_single *s = gt_plan_state(plan);
    GT_TRY(product_of_operands(gt_plan_case(plan), operands, &s->product, error));
    return lt_create(plan, &s->library, &s->product, LT_BEST_ALIGNMENT, &s->call, error);
}

const gt_variant matmul_cublaslt = {
    BUILT_IN_VARIANT,  .name = "cublaslt",     .description = "cuBLASLt's first heuristic",
    .kind = GT_VENDOR, .flags = GT_CAPTURABLE, .state_size = sizeof(lt_single),
    .create = create,  .run = lt_single_run,
};
