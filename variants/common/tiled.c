#include "variants/common/tiled.h"

#include "variants/common/batch.h"
#include "variants/common/device.h"

enum { SMALLEST_TILE = 4, MOST_TILES_ACROSS = 8 };

const gt_param tiled_params[] = {
    {"tile", "side of the square that a group of threads holds in registers",
     NAMES("4", "6", "8", "12", "16", "20", "24", "32", "40", "48", "64", "80", "96", "128")},
    {"threads", "threads in a group; small groups share a block",
     NAMES("4", "8", "16", "32", "64", "96", "128", "160", "192", "256", "320")},
    {0},
};

bool tiled_allows(const gt_candidate *candidate) {
    const tiled_kernel *kernel = candidate->variant->context;
    return kernel->exists(gt_candidate_int(candidate, "tile"),
                          gt_candidate_int(candidate, "threads"));
}

gt_status tiled_create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const tiled_kernel *kernel = &CONTEXT_OF(tiled_kernel, plan);
    const batch shape = batch_of(operands);
    const int tile = param_int(plan, "tile");
    tiled_plan *state = gt_plan_state(plan);
    *state = (tiled_plan){kernel, {kernel_type_of(shape.dtype), tile, param_int(plan, "threads")}};
    if (shape.n > tile * (kernel->splits ? MOST_TILES_ACROSS : 1))
        return GT_FAIL(error, GT_DECLINED, "the tile is too small for n");
    if (tile >= 2 * shape.n && tile > SMALLEST_TILE)
        return GT_FAIL(error, GT_DECLINED, "the tile is twice n or more");
    return device_fits(kernel->reserve(state->tiling), error);
}

dense_job dense_job_of(const gt_plan *plan, const gt_operand *operands) {
    const int count = gt_op_operand_count(gt_case_op(gt_plan_case(plan)));
    dense_job job = {.n = batch_of(operands).n, .batch = batch_of(operands).count};
    for (int i = 0; i < count; i++) job.operands[i] = operands[i].data[GT_VALUES];
    return job;
}

gt_status tiled_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const tiled_plan *state = gt_plan_state(plan);
    return gt_cuda_status(
        state->kernel->launch(state->tiling, dense_job_of(plan, operands), gt_plan_stream(plan)),
        "launching the kernel", error);
}
