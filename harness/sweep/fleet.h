/* A sweep on every GPU at once. Each model gets every case, and its cards share those out. */
#ifndef HARNESS_SWEEP_FLEET_H
#define HARNESS_SWEEP_FLEET_H

#include "harness/sweep/sweep.h"

shard fleet_share(const gpu_list *gpus, int index);

/* Like sweep_run, which is all that it does with fewer than two GPUs. */
gt_status fleet_run(const gt_registry *registry, session *worker, cases *list,
                    const sweep_options *options, gt_error *error);

#endif
