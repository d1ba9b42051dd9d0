/* GPU variants of rig. */
#include "tests/rigged/kernel.h"
#include "tests/rigged/rigged.h"

#include <stdlib.h>

enum { MILLISECOND = 1000000 };

static gt_status launch(const gt_operand *operands, double *y, int64_t nanoseconds,
                        cudaStream_t stream, gt_error *error) {
    GT_TRY_CUDA(rig_launch(operands[RIG_A].shape[0], rig_values(operands, RIG_K),
                           rig_values(operands, RIG_A), y, rig_values(operands, RIG_TOTAL),
                           nanoseconds, stream),
                error);
    return GT_OK;
}

static gt_status honest(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return launch(operands, rig_values(operands, RIG_Y), MILLISECOND, gt_plan_stream(plan), error);
}

static gt_status fault(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return launch(operands, NULL, 0, gt_plan_stream(plan), error);
}

static gt_status keep_last(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    double first = 0;
    GT_TRY_CUDA(cudaMemcpyAsync(&first, rig_values(operands, RIG_A), sizeof first,
                                cudaMemcpyDeviceToHost, gt_plan_stream(plan)),
                error);
    GT_TRY_CUDA(cudaStreamSynchronize(gt_plan_stream(plan)), error);
    return launch(operands, rig_values(operands, RIG_Y),
                  is_new_input(gt_plan_state(plan), first) ? 2 * MILLISECOND : 0,
                  gt_plan_stream(plan), error);
}

/* RIG_SLOWED makes it a tenth longer. */
static gt_status spin(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return launch(operands, rig_values(operands, RIG_Y),
                  (int64_t)((getenv("RIG_SLOWED") ? 1.1e3 : 1e3) *
                            gt_case_real(gt_plan_case(plan), "spin_us")),
                  gt_plan_stream(plan), error);
}

static gt_status hang(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return launch(operands, rig_values(operands, RIG_Y), 4000 * (int64_t)MILLISECOND,
                  gt_plan_stream(plan), error);
}

static gt_status escape(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)plan;
    return launch(operands, rig_values(operands, RIG_Y), 30 * (int64_t)MILLISECOND,
                  cudaStreamPerThread, error);
}

/* Too short for any clock to see. */
static gt_status slip(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)plan;
    return launch(operands, rig_values(operands, RIG_Y), 0, cudaStreamLegacy, error);
}

/* These two keep what they take. */
static gt_status leak(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    GT_TRY_CUDA(cudaMalloc(&(void *){NULL}, (size_t)4 << 20), error);
    return launch(operands, rig_values(operands, RIG_Y), 0, gt_plan_stream(plan), error);
}

static gt_status hog(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)plan, (void)operands;
    size_t free_bytes = 0, total = 0;
    GT_TRY_CUDA(cudaMemGetInfo(&free_bytes, &total), error);
    for (;;) GT_TRY_CUDA(cudaMalloc(&(void *){NULL}, free_bytes / 10 * 6), error);
}

static gt_status take_half(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)operands;
    size_t free_bytes = 0, total = 0;
    GT_TRY_CUDA(cudaMemGetInfo(&free_bytes, &total), error);
    return gt_plan_alloc(plan, GT_DEVICE_MEMORY, total / 100 * 51, &(void *){NULL}, error);
}

static gt_status compile(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)operands;
    return gt_plan_compile(
        plan, "extern \"C\" __global__ void k() { static_assert(SIZE < 2, \"too large\"); }", "k",
        gt_plan_state(plan), error);
}

static gt_status scribble(gt_plan *plan, const gt_operand *operands, double *where,
                          gt_error *error) {
    GT_TRY(launch(operands, rig_values(operands, RIG_Y), 0, gt_plan_stream(plan), error));
    GT_TRY_CUDA(cudaMemsetAsync(where, 1, 1, gt_plan_stream(plan)), error);
    return GT_OK;
}

static gt_status overrun(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return scribble(plan, operands, rig_values(operands, RIG_Y) + operands[RIG_Y].shape[0], error);
}

static gt_status vandal(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return scribble(plan, operands, rig_values(operands, RIG_A) + 3, error);
}

static gt_status take_64_mib(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)operands;
    return gt_plan_alloc(plan, GT_DEVICE_MEMORY, (size_t)64 << 20, &(void *){NULL}, error);
}

static gt_status take_too_much(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)operands;
    return gt_plan_alloc(plan, GT_DEVICE_MEMORY, (size_t)1 << 44, &(void *){NULL}, error);
}

const gt_variant rig_device_variants[] = {
    {.name = "gpu-fault", .kind = GT_CUSTOM, .run = fault},
    {.name = "gpu-vandal", .kind = GT_CUSTOM, .run = vandal},
    {.name = "gpu-escape", .kind = GT_CUSTOM, .run = escape},
    {.name = "gpu-greedy", .kind = GT_CUSTOM, .create = take_too_much, .run = honest},
    {.name = "gpu-honest", .kind = GT_CUSTOM, .create = take_64_mib, .run = honest},
    {.name = "gpu-overrun", .kind = GT_CUSTOM, .run = overrun},
    {.name = "gpu-slip", .kind = GT_CUSTOM, .run = slip},
    {.name = "gpu-leaks", .kind = GT_CUSTOM, .run = leak},
    {.name = "gpu-spin", .kind = GT_CUSTOM, .run = spin},
    {.name = "gpu-hangs", .kind = GT_CUSTOM, .run = hang},
    {.name = "gpu-hog", .kind = GT_CUSTOM, .run = hog},
    {.name = "gpu-half",
     .kind = GT_CUSTOM,
     .params = (const gt_param[]){{"copy", "", (const char *const[]){"1", "2", NULL}}, {0}},
     .create = take_half,
     .run = honest},
    {.name = "gpu-compiled",
     .kind = GT_CUSTOM,
     .params = (const gt_param[]){{"size", "", (const char *const[]){"1", "2", NULL}}, {0}},
     .state_size = sizeof(gt_kernel),
     .create = compile,
     .run = honest},
    {.name = "gpu-keeps-last",
     .kind = GT_CUSTOM,
     .flags = GT_BLOCKS_HOST,
     .state_size = sizeof(double),
     .run = keep_last},
    {0},
};
