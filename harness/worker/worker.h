/* The worker: the only part of the program that calls CUDA or runs a variant. */
#pragma once

#include "harness/worker/embedder.h"
#include "harness/worker/protocol.h"

#include <gputune/registry.h>

struct worker *worker_create(const gt_registry *registry, embedder *owner /* or NULL */);
void worker_answer(struct worker *self, const request *asked, reply *out);
gt_status worker_destroy(struct worker *self, gt_error *error);

/* Makes a worker, and answers requests on WORKER_SOCKET until that closes. */
gt_status worker_serve(const gt_registry *registry, gt_error *error);
