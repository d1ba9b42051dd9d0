/* The candidates to profile: choosing them, timing them with no profiler, and running them for one.
 */
#pragma once

#include "harness/race/first_correct.h"
#include "harness/store/results.h"

/* Takes one candidate from each space: the best that `known` has, or else the fastest of those that
 * it has a moment to try. It says why a space has none. The session has the case set, and no plan
 * is left alive. */
gt_status targets_choose(const step_context *on, const space_list *named, const case_results *known,
                         trial_list *out, gt_error *error);

/* A few samples of each, and the second check. */
gt_status targets_time(const step_context *on, trial_list *chosen, gt_error *error);

/* Warms them all up, and only then has the profiler watch `runs` of each, or one of a long one. The
 * session is in this process. */
gt_status targets_capture(const step_context *on, trial_list *chosen, const char *case_key,
                          int runs, gt_error *error);
