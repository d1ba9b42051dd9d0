/* The graph lasts only for this call. The memory that the run allocated and freed during the
 * capture goes back to the embedder's pool, and a later replay could write over its next user. */
#include "harness/worker/replay.h"

#include "harness/results/estimate.h"
#include "harness/util/alloc.h"
#include "harness/util/clock.h"
#include "harness/worker/ranges.h"
#include "harness/worker/timer.h"
#include "kernels/measure/pause.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_REPLAYS = 3, MOST_REPLAYS = 31 };
static const double REPLAYING_S = 0.05, HEAD_START_S = 100e-6;

typedef struct replay {
    const sampler *of; /* NULL for a calibration */
    gpu card;          /* the worker's, but on the stream of the capture */
    cudaGraph_t graph;
    cudaGraphExec_t executable;
} replay;

static bool is_on_device(const void *memory) {
    struct cudaPointerAttributes found;
    return cudaPointerGetAttributes(&found, memory) == cudaSuccess &&
           found.type == cudaMemoryTypeDevice;
}

/* The host memory of a copy or a callback may have been freed since the capture. */
static gt_status refuse_host_node(cudaGraphNode_t node, gt_error *error) {
    enum cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
    struct cudaMemcpy3DParms copy = {0};
    GT_TRY_CUDA(cudaGraphNodeGetType(node, &type), error);
    if (type == cudaGraphNodeTypeMemcpy)
        GT_TRY_CUDA(cudaGraphMemcpyNodeGetParams(node, &copy), error);
    const bool uses_host = type == cudaGraphNodeTypeMemcpy
                               ? !is_on_device(copy.srcPtr.ptr) || !is_on_device(copy.dstPtr.ptr)
                               : type == cudaGraphNodeTypeHost;
    return uses_host ? GT_FAIL(error, GT_DECLINED, "it uses the host's memory") : GT_OK;
}

static gt_status inspect(cudaGraph_t graph, gt_error *error) {
    size_t count = 0;
    GT_TRY_CUDA(cudaGraphGetNodes(graph, NULL, &count), error);
    if (count == 0) return GT_FAIL(error, GT_DECLINED, "it queues nothing on the current stream");
    cudaGraphNode_t *nodes = xcalloc(count, sizeof(cudaGraphNode_t));
    gt_status status = gt_cuda_status(cudaGraphGetNodes(graph, nodes, &count), "a graph", error);
    for (size_t i = 0; i < count && status == GT_OK; i++)
        status = refuse_host_node(nodes[i], error);
    free(nodes);
    return status;
}

static gt_status run_once(const replay *r, gt_error *error) {
    return gt_plan_run(r->of->plan, r->of->arena->operands, error);
}

static gt_status capture(replay *r, gt_error *error) {
    /* Libraries make their workspace for a stream at its first use. */
    GT_TRY(arena_reset(r->of->arena, false, error));
    GT_TRY(run_once(r, error));
    GT_TRY(arena_reset(r->of->arena, false, error));
    GT_TRY(gpu_drain(&r->card, error));
    GT_TRY_CUDA(cudaStreamBeginCapture(r->card.stream, cudaStreamCaptureModeRelaxed), error);
    const gt_status ran = run_once(r, error),
                    ended = gt_cuda_status(cudaStreamEndCapture(r->card.stream, &r->graph),
                                           "the capture", ran == GT_OK ? error : NULL);
    if (ran != GT_OK || ended != GT_OK) return GT_DECLINED;
    GT_TRY(inspect(r->graph, error));
    GT_TRY_CUDA(cudaGraphInstantiate(&r->executable, r->graph, 0), error);
    return GT_OK;
}

static gt_status launch(void *context, gt_error *error) {
    const replay *r = context;
    GT_TRY_CUDA(cudaGraphLaunch(r->executable, r->card.stream), error);
    return GT_OK;
}

static gt_status time_one(replay *r, double *seconds, gt_error *error) {
    timing taken = {0};
    if (r->of) GT_TRY(arena_reset(r->of->arena, false, error));
    if (r->of && gt_case_is(gt_plan_case(r->of->plan), "cache", "cold"))
        GT_TRY(arena_flush(r->of->arena, false, error));
    GT_TRY(timer_measure(&r->card, &(timed_work){RANGE_RUN, false, HEAD_START_S, launch, r}, &taken,
                         error));
    *seconds = taken.timed_s;
    return GT_OK;
}

static gt_status time_all(replay *r, double *seconds, gt_error *error) {
    double times[MOST_REPLAYS];
    size_t count = 0;
    GT_TRY(time_one(r, times, error)); /* the first launch also uploads the graph */
    const double until = clock_now() + REPLAYING_S;
    while (count < FEWEST_REPLAYS || (count < MOST_REPLAYS && clock_now() < until))
        GT_TRY(time_one(r, &times[count++], error));
    *seconds = estimate_of(times, count).median;
    return GT_OK;
}

static gt_status release(const replay *r, gt_error *error) {
    if (r->executable) GT_TRY_CUDA(cudaGraphExecDestroy(r->executable), error);
    if (r->graph) GT_TRY_CUDA(cudaGraphDestroy(r->graph), error);
    return GT_OK;
}

static gt_status capture_empty_kernels(replay *r, int count, gt_error *error) {
    cudaError_t launched = cudaSuccess;
    GT_TRY_CUDA(cudaStreamBeginCapture(r->card.stream, cudaStreamCaptureModeRelaxed), error);
    for (int i = 0; i < count && launched == cudaSuccess; i++)
        launched = pause_launch(0, r->card.stream);
    GT_TRY_CUDA(cudaStreamEndCapture(r->card.stream, &r->graph), error);
    GT_TRY(gt_cuda_status(launched, "an empty kernel", error));
    GT_TRY_CUDA(cudaGraphInstantiate(&r->executable, r->graph, 0), error);
    return GT_OK;
}

static gt_status time_empty_kernels(const gpu *card, int count, double *seconds, gt_error *error) {
    replay r = {.card = *card};
    r.card.hides_launch = true;
    GT_TRY_CUDA(cudaStreamCreateWithFlags(&r.card.stream, cudaStreamNonBlocking), error);
    gt_status status = capture_empty_kernels(&r, count, error);
    if (status == GT_OK) status = time_all(&r, seconds, error);
    GT_TRY(release(&r, error));
    GT_TRY_CUDA(cudaStreamDestroy(r.card.stream), error);
    return status;
}

gt_status replay_calibrate(gpu *card, gt_error *error) {
    enum { MANY = 17 };
    double one_s = 0, many_s = 0;
    if (!card->present) return GT_OK;
    GT_TRY(time_empty_kernels(card, 1, &one_s, error));
    GT_TRY(time_empty_kernels(card, MANY, &many_s, error));
    card->event_gap_s += fmax(0, one_s - (many_s - one_s) / (MANY - 1));
    return GT_OK;
}

gt_status replay_time(const sampler *s, double *seconds, gt_error *error) {
    embedder *owner = s->card->embedder;
    replay r = {.of = s, .card = *s->card};
    r.card.stream = owner->capture_stream;
    r.card.hides_launch = true;
    GT_TRY(gpu_drain(s->card, error));
    GT_TRY(embedder_ask(owner, EMBEDDER_STREAM, true, error));
    gt_status status = capture(&r, error);
    if (status == GT_OK) status = time_all(&r, seconds, error);
    gt_error *later = status == GT_OK ? error : NULL;
    const gt_status drained = gpu_drain(s->card, later);
    GT_TRY(embedder_ask(owner, EMBEDDER_STREAM, false, error));
    GT_TRY(release(&r, error));
    return status == GT_OK ? drained : status;
}
