/* The worker process: the only one that calls CUDA or runs a variant. */
#ifndef HARNESS_WORKER_WORKER_H
#define HARNESS_WORKER_WORKER_H

#include <gputune/registry.h>

/* Answers requests on WORKER_SOCKET until it closes.  */
gt_status worker_serve(const gt_registry *registry, gt_error *error);

#endif
