/* Paterson and Stockmeyer's scheme on the CPU. In long double it is slow, and gives a small matrix
 * three more digits. Threads share a batch of small matrices. */
#include "variants/expm/dense/on_host.h"
#include "variants/expm/dense/powers.h"
#include "variants/expm/stack.h"

enum { LARGEST_N = 8192, LARGEST_EXTENDED_N = 256 };

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const gt_operand *a = &operands[EXPM_A];
    const int64_t n = member_rows(operands);
    if (param_is(plan, "arithmetic", "extended") && n > LARGEST_EXTENDED_N)
        return GT_FAIL(error, GT_DECLINED, "long double is for n up to %d", LARGEST_EXTENDED_N);
    if (a->format == GT_CSR && n > LARGEST_N && a->nonzeros <= sparse_limit(n))
        return GT_FAIL(error, GT_DECLINED,
                       "past n=%d, dense products on a CPU are no way to treat a sparse matrix",
                       LARGEST_N);
    return powers_create(plan, &host_algebra, operands, threads_for_members(operands), error);
}

const gt_variant expm_powers_cpu = {
    BUILT_IN_VARIANT,
    .name = "powers-cpu",
    .description = "Paterson-Stockmeyer on OpenBLAS, planned from norms of powers",
    .kind = GT_CPU,
    .flags = GT_BLOCKS_HOST | GT_TAKES_STACKS,
    .params = PARAMS(ARITHMETIC_PARAM("f32", "extended")),
    .state_size = sizeof(powers),
    .create = create,
    .run = powers_run,
};
