/* Paterson and Stockmeyer's scheme on the CPU. In long double it is slow, and gives a small matrix
 * three more digits. */
#include "variants/expm/dense/on_host.h"
#include "variants/expm/dense/powers.h"

enum { LARGEST_N = 8192, LARGEST_EXTENDED_N = 256 };

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const gt_operand *a = &operands[EXPM_A];
    if (param_is(plan, "arithmetic", "extended") && a->shape[0] > LARGEST_EXTENDED_N)
        return GT_FAIL(error, GT_DECLINED, "long double is for n up to %d", LARGEST_EXTENDED_N);
    if (a->format == GT_CSR && a->shape[0] > LARGEST_N && a->nonzeros <= sparse_limit(a->shape[0]))
        return GT_FAIL(error, GT_DECLINED,
                       "past n=%d, dense products on a CPU are no way to treat a sparse matrix",
                       LARGEST_N);
    return algebra_create(plan, &host_algebra, operands, POWERS_MATRICES, gt_plan_state(plan),
                          error);
}

const gt_variant expm_powers_cpu = {
    BUILT_IN_VARIANT,
    .name = "powers-cpu",
    .description = "Paterson-Stockmeyer on OpenBLAS, planned from norms of powers",
    .kind = GT_CPU,
    .flags = GT_BLOCKS_HOST,
    .params = PARAMS(ARITHMETIC_PARAM("f32", "extended")),
    .state_size = sizeof(algebra),
    .create = create,
    .run = powers_run,
};
