/* Records what a run's times depend on. */
#ifndef HARNESS_WORKER_ENVIRONMENT_H
#define HARNESS_WORKER_ENVIRONMENT_H

#include "harness/worker/gpu.h"
#include "harness/worker/protocol.h"

gt_status environment_read(const gpu *card, environment *out, gt_error *error);

#endif
