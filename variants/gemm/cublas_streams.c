/* The loop, dealt out over several streams so that small products overlap on the GPU. The host
 * still makes every launch, so it helps only where a product outlasts its launch. */
#include "variants/common/cublas_product.h"
#include "variants/common/device.h"
#include "variants/gemm/gemm.h"

enum { MOST_STREAMS = 8 };

typedef struct state {
    int count;
    cudaEvent_t fork, join;
    cudaStream_t streams[MOST_STREAMS];
    cublasHandle_t handles[MOST_STREAMS];
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    s->count = param_int(plan, "streams");
    if (batch_of(&operands[GEMM_A]).count < s->count)
        return GT_FAIL(error, GT_DECLINED, "there are fewer matrices than streams");
    GT_TRY(device_event(plan, &s->fork, error));
    GT_TRY(device_event(plan, &s->join, error));
    for (int i = 0; i < s->count; i++) {
        GT_TRY(device_stream(plan, &s->streams[i], error));
        GT_TRY(cublas_open(plan, s->streams[i], &s->handles[i], error));
    }
    return GT_OK;
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const batch shape = batch_of(&operands[GEMM_A]);
    GT_TRY_CUDA(cudaEventRecord(s->fork, gt_plan_stream(plan)), error);
    for (int i = 0; i < s->count; i++)
        GT_TRY_CUDA(cudaStreamWaitEvent(s->streams[i], s->fork, 0), error);
    for (int64_t i = 0, turn = 0; i < shape.count; i++, turn = turn + 1 == s->count ? 0 : turn + 1)
        GT_TRY(cublas_product(s->handles[turn], shape, member(&operands[GEMM_A], i),
                              member(&operands[GEMM_B], i), member(&operands[GEMM_C], i), error));
    for (int i = 0; i < s->count; i++) {
        GT_TRY_CUDA(cudaEventRecord(s->join, s->streams[i]), error);
        GT_TRY_CUDA(cudaStreamWaitEvent(gt_plan_stream(plan), s->join, 0), error);
    }
    return GT_OK;
}

const gt_variant gemm_cublas_streams = {
    BUILT_IN_VARIANT,
    .name = "cublas-streams",
    .description = "the loop of cuBLAS calls, over several streams",
    .kind = GT_VENDOR,
    .flags = GT_CAPTURABLE,
    .params = PARAMS({"streams", "streams that take the matrices in turn", NAMES("2", "8")}),
    .state_size = sizeof(state),
    .create = create,
    .run = run,
};
