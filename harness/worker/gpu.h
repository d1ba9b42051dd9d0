/* The worker's GPU, with the stream, events and buffers that timing needs. Where there is none,
 * `present` is false and nothing else may be used. */
#pragma once

#include "harness/worker/embedder.h"
#include "harness/worker/nvml.h"
#include "harness/worker/protocol.h"

#include <cuda_runtime_api.h>
#include <gputune/status.h>

enum { HASH_SLOTS = 4 };

typedef struct gpu {
    bool present;
    gt_error absence; /* why it is not present */
    struct cudaDeviceProp properties;
    char uuid[41];
    cudaStream_t stream;
    cudaEvent_t start, stop;
    cudaEvent_t checked_start, checked_stop; /* around the run itself, within a checked one */
    void *flush;                             /* zeros, larger than L2 */
    size_t flush_bytes;
    uint64_t *hashes;
    double head_start_s, event_gap_s, idle_drain_s; /* see timer.h */
    bool threads_may_spin; /* CPU work has run since the last GPU candidate was timed */
    double warmed_at;      /* when a warm-up last ended */
    nvml nvml;
    embedder *embedder; /* or NULL */
    bool hides_launch;  /* see embedder.h */
} gpu;

/* `index` -1 takes the first GPU if there is one. Finding it is quick, and enough to describe it.
 * It needs stopping even if it failed to start. */
gt_status gpu_find(gpu *out, int index, gt_error *error);
gt_status gpu_start(gpu *out, gt_error *error);
gt_status gpu_stop(gpu *card, gt_error *error);

gt_status gpu_list_all(const gpu *card, gpu_list *out, gt_error *error);

/* Waits for all work on the device, and reports any error that it left. */
gt_status gpu_drain(const gpu *card, gt_error *error);

/* An error that comes back after it was cleared is sticky: only a new process gets a working
 * context. */
bool gpu_is_lost(const gpu *card, gt_error *error);

gt_status gpu_free_bytes(const gpu *card, size_t *out, gt_error *error);
