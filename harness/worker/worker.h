/* The worker process: the only one that calls CUDA or runs a variant. */
#ifndef HARNESS_WORKER_WORKER_H
#define HARNESS_WORKER_WORKER_H

#include <gputune/registry.h>

/* Answers requests on WORKER_SOCKET until it closes. Returns the exit status. */
int worker_main(const gt_registry *registry);

#endif
