/* Jobs that run side by side, each in a process of its own, with its own share of the cores. */
#pragma once

#include <gputune/status.h>

typedef gt_status pool_job(int index, void *context, gt_error *error);

/* Each line that a job prints is passed on after "NOUN INDEX: ". A job that fails stops no other.
 * Gives the worst status, GT_WRONG being the mildest, and names the jobs that had it. */
gt_status process_pool_run(int count, const char *noun, pool_job *job, void *context,
                           gt_error *error);
