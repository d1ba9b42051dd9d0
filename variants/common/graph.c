#include "variants/common/graph.h"

#include "variants/common/device.h"

#include <string.h>

DEFINE_RELEASE(destroy_graph, gt_cuda_status, cudaGraphDestroy)
DEFINE_RELEASE(destroy_executable, gt_cuda_status, cudaGraphExecDestroy)

gt_status graph_capture(gt_plan *plan, cudaStream_t stream, graph_work *enqueue, void *context,
                        cudaGraphExec_t *out, gt_error *error) {
    cudaGraph_t graph = NULL;
    GT_TRY_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), error);
    const gt_status enqueued = enqueue(context, error);
    const cudaError_t ended = cudaStreamEndCapture(stream, &graph);
    if (graph) GT_TRY(gt_plan_own(plan, graph, destroy_graph, error));
    GT_TRY(enqueued);
    GT_TRY(gt_cuda_status(ended, "cudaStreamEndCapture", error));
    GT_TRY_CUDA(cudaGraphInstantiate(out, graph, 0), error);
    return gt_plan_own(plan, *out, destroy_executable, error);
}

gt_status graph_loops_exist(gt_error *error) {
    int driver = 0;
    GT_TRY_CUDA(cudaDriverGetVersion(&driver), error);
    if (HAS_GRAPH_LOOPS && driver >= 12040) return GT_OK;
    return GT_FAIL(error, GT_DECLINED,
                   "a graph that loops needs CUDA 12.4; this build's toolkit is %d.%d, and the "
                   "driver is for %d.%d",
                   CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10, driver / 1000,
                   driver % 1000 / 10);
}

#if HAS_GRAPH_LOOPS

/* CUDA 13 gave the second version of this call the name of the first. */
#if CUDART_VERSION < 13000
#define cudaGraphAddNode cudaGraphAddNode_v2
#endif

gt_status graph_capture_loop(gt_plan *plan, cudaStream_t stream, loop_condition *condition,
                             graph_work *enqueue, void *context, cudaGraphExec_t *out,
                             gt_error *error) {
    cudaGraph_t graph = NULL, body = NULL;
    cudaGraphNode_t node = NULL;
    GT_TRY_CUDA(cudaGraphCreate(&graph, 0), error);
    GT_TRY(gt_plan_own(plan, graph, destroy_graph, error));
    GT_TRY(device_fits(
        cudaGraphConditionalHandleCreate(condition, graph, 1, cudaGraphCondAssignDefault), error));
    struct cudaGraphNodeParams loop;
    memset(&loop, 0, sizeof loop);
    loop.type = cudaGraphNodeTypeConditional;
    loop.conditional.handle = *condition;
    loop.conditional.type = cudaGraphCondTypeWhile;
    loop.conditional.size = 1;
    GT_TRY_CUDA(cudaGraphAddNode(&node, graph, NULL, NULL, 0, &loop), error);
    GT_TRY_CUDA(cudaStreamBeginCaptureToGraph(stream, loop.conditional.phGraph_out[0], NULL, NULL,
                                              0, cudaStreamCaptureModeThreadLocal),
                error);
    const gt_status enqueued = enqueue(context, error);
    const cudaError_t ended = cudaStreamEndCapture(stream, &body);
    GT_TRY(enqueued);
    GT_TRY(gt_cuda_status(ended, "cudaStreamEndCapture", error));
    GT_TRY_CUDA(cudaGraphInstantiate(out, graph, 0), error);
    return gt_plan_own(plan, *out, destroy_executable, error);
}

#else

gt_status graph_capture_loop(gt_plan *plan, cudaStream_t stream, loop_condition *condition,
                             graph_work *enqueue, void *context, cudaGraphExec_t *out,
                             gt_error *error) {
    (void)plan, (void)stream, (void)condition, (void)enqueue, (void)context, (void)out;
    return graph_loops_exist(error);
}

#endif
