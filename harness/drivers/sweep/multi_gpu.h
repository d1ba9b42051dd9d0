/* A sweep on every GPU at once. Each model gets every case, and its cards share those out. */
#pragma once

#include "harness/drivers/sweep/sweep.h"

shard multi_gpu_share(const gpu_list *gpus, int index);

/* Like sweep_run, which is all that it does with fewer than two GPUs. */
gt_status multi_gpu_run(const gt_registry *registry, session *worker, cases *list,
                        const sweep_options *options, gt_error *error);
