/* The loop, captured once and replayed as a CUDA graph, which takes the launches off the host.
 * A graph's addresses are fixed, so it works in buffers of its own and pays to copy through them.
 */
#include "variants/common/cublas_product.h"
#include "variants/common/device.h"
#include "variants/common/graph.h"
#include "variants/gemm/gemm.h"

/* Bounds the buffers and the time to instantiate. A larger batch replays the graph. */
enum { MOST_IN_A_GRAPH = 256 };

typedef struct state {
    cublasHandle_t handle, direct; /* on a stream of our own, and on the plan's */
    gt_operand buffers[3];
    int64_t capturing; /* how many products `enqueue` makes */
    cudaGraphExec_t whole, remainder;
} state;

static gt_status loop(cublasHandle_t handle, const gt_operand *operands, int64_t count,
                      gt_error *error) {
    for (int64_t i = 0; i < count; i++)
        GT_TRY(cublas_product(handle, batch_of(operands), member(&operands[GEMM_A], i),
                              member(&operands[GEMM_B], i), member(&operands[GEMM_C], i), error));
    return GT_OK;
}

static gt_status enqueue(void *context, gt_error *error) {
    const state *s = context;
    return loop(s->handle, s->buffers, s->capturing, error);
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    const batch shape = batch_of(&operands[GEMM_A]);
    const int64_t chunk = shape.count < MOST_IN_A_GRAPH ? shape.count : MOST_IN_A_GRAPH;
    for (int i = GEMM_A; i <= GEMM_C; i++) {
        s->buffers[i] =
            gt_dense(shape.dtype, GT_DEVICE, 3, (int64_t[]){chunk, shape.n, shape.n}, NULL);
        GT_TRY(device_alloc(plan, gt_operand_bytes(&s->buffers[i]), &s->buffers[i].data[GT_VALUES],
                            error));
    }
    /* The caller's stream may be the default one, which cannot capture. */
    cudaStream_t recorder = NULL;
    GT_TRY(device_stream(plan, &recorder, error));
    GT_TRY(cublas_open(plan, recorder, &s->handle, error));
    GT_TRY(cublas_open(plan, gt_plan_stream(plan), &s->direct, error));
    s->capturing = chunk;
    GT_TRY(graph_capture(plan, recorder, enqueue, s, &s->whole, error));
    s->capturing = shape.count % chunk;
    return s->capturing ? graph_capture(plan, recorder, enqueue, s, &s->remainder, error) : GT_OK;
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const batch shape = batch_of(&operands[GEMM_A]);
    const int64_t chunk = batch_of(s->buffers).count;
    cudaStream_t stream = gt_plan_stream(plan);
    /* A graph cannot be launched into the caller's, which can take the loop itself. */
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (stream) GT_TRY_CUDA(cudaStreamIsCapturing(stream, &capture), error);
    if (capture != cudaStreamCaptureStatusNone)
        return loop(s->direct, operands, shape.count, error);
    for (int64_t first = 0; first < shape.count; first += chunk) {
        const bool is_whole = first + chunk <= shape.count;
        const size_t bytes = matrix_bytes(shape) * (size_t)(is_whole ? chunk : shape.count - first);
        for (int i = GEMM_A; i <= GEMM_B; i++)
            GT_TRY(device_copy(member(&s->buffers[i], 0), member(&operands[i], first), bytes,
                               stream, error));
        GT_TRY_CUDA(cudaGraphLaunch(is_whole ? s->whole : s->remainder, stream), error);
        GT_TRY(device_copy(member(&operands[GEMM_C], first), member(&s->buffers[GEMM_C], 0), bytes,
                           stream, error));
    }
    return GT_OK;
}

const gt_variant gemm_cublas_graph = {
    BUILT_IN_VARIANT,
    .name = "cublas-graph",
    .description = "the loop of cuBLAS calls, replayed as a CUDA graph",
    .kind = GT_VENDOR,
    .flags = GT_CAPTURABLE,
    .state_size = sizeof(state),
    .create = create,
    .run = run,
};
