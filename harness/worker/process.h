/* Starts a worker process, sends it requests, and stops it. The caller never touches CUDA, unless
 * it runs the worker in its own process. */
#pragma once

#include "harness/util/alloc.h"
#include "harness/worker/embedder.h"
#include "harness/worker/protocol.h"

#include <gputune/registry.h>
#include <sys/types.h>

typedef struct process {
    pid_t pid; /* 0 when there is no worker */
    int socket;
    struct worker *here; /* where it is this process */
    embedder *embedder;  /* of that one, or NULL */
} process;

typedef enum answer {
    ANSWERED,
    CRASHED,
    KILLED, /* as when memory runs out */
    TIMED_OUT,
    INTERRUPTED
} answer;

/* It is told, a few times a second, of the request that is being waited for. */
typedef struct wait_watcher {
    void (*notice)(struct wait_watcher *self, const request *asked);
} wait_watcher;

/* The worker loads `plugins`. */
gt_status process_start(process *out, const strings *plugins, gt_error *error);

/* Makes this process its own worker. No request is then held to a time-out. `owner` may be
 * NULL. */
void process_start_here(process *out, const gt_registry *registry, embedder *owner);

/* Waits up to `timeout` seconds, which may be infinite. Unless ANSWERED, the worker is gone and
 * out->error says how. `watcher` may be NULL. */
answer process_ask(process *worker, const request *asked, size_t text_bytes, double timeout,
                   wait_watcher *watcher, reply *out);

void process_stop(process *worker);
