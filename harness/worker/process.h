/* Starts, questions and ends a worker. This side never calls CUDA. */
#ifndef HARNESS_WORKER_PROCESS_H
#define HARNESS_WORKER_PROCESS_H

#include "harness/util/alloc.h"
#include "harness/worker/protocol.h"

#include <sys/types.h>

typedef struct process {
    pid_t pid; /* 0 when there is no worker */
    int socket;
} process;

typedef enum answer {
    ANSWERED,
    CRASHED,
    KILLED /* as when memory runs out */,
    TIMED_OUT,
    INTERRUPTED
} answer;

/* The worker loads `plugins`. */
gt_status process_start(process *out, const strings *plugins, gt_error *error);

/* Waits up to `timeout` seconds, which may be infinite. Unless ANSWERED, the worker is gone and
 * out->error says how. */
answer process_ask(process *worker, const request *asked, size_t text_bytes, double timeout,
                   reply *out);

void process_stop(process *worker);

#endif
