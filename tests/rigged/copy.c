/* A copy of 8 MiB, which fits in L2 and so shows whether the cache was flushed. */
#include "tests/rigged/rigged.h"

#include <cuda_runtime_api.h>
#include <string.h>

static gt_status describe(gt_problem *problem, gt_error *error) {
    (void)error;
    problem->operands[0] = problem->operands[1] =
        gt_dense(GT_F64, GT_HOST, 1, (int64_t[]){1 << 20}, NULL);
    problem->bytes = 2 * (double)gt_operand_bytes(problem->operands);
    return GT_OK;
}

static gt_status fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                      int round, gt_error *error) {
    (void)problem, (void)error;
    gt_random_fill(operands, gt_random_uniform, gt_random_bits(seed, (uint64_t)round));
    return GT_OK;
}

static gt_status check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                       gt_verdict *verdict, gt_error *error) {
    (void)problem, (void)reference, (void)error;
    verdict->error = memcmp(operands[0].data[GT_VALUES], operands[1].data[GT_VALUES],
                            gt_operand_bytes(operands)) != 0;
    verdict->tolerance = 0;
    return GT_OK;
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    GT_TRY_CUDA(cudaMemcpyAsync(rig_values(operands, 1), rig_values(operands, 0),
                                gt_operand_bytes(operands), cudaMemcpyDeviceToDevice,
                                gt_plan_stream(plan)),
                error);
    return GT_OK;
}

gt_status add_copy(gt_registry *registry, gt_error *error) {
    static const gt_port ports[] = {{"from", GT_VARYING, ""}, {"to", GT_OUTPUT, ""}, {0}};
    const gt_op op = {
        sizeof op,    "copy",        "for tests", .ports = ports, .describe = describe,
        .fill = fill, .check = check};
    const gt_variant variant = {sizeof variant, "memcpy", "cudaMemcpyAsync", .kind = GT_VENDOR,
                                .run = run};
    GT_TRY(gt_registry_add_op(registry, &op, error));
    return gt_registry_add_variant(registry, "copy", &variant, error);
}
