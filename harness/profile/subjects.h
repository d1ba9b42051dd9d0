/* The candidates to profile: choosing them, timing them with no profiler, and running them for one.
 */
#ifndef HARNESS_PROFILE_SUBJECTS_H
#define HARNESS_PROFILE_SUBJECTS_H

#include "harness/race/roster.h"
#include "harness/store/results.h"

/* Takes one candidate from each space: the best that `known` has, or else the fastest of those that
 * it has a moment to try. It says why a space has none. The session has the case set, and no plan
 * is left alive. */
gt_status subjects_choose(const track *on, const spaces *named, const case_results *known,
                          entrants *out, gt_error *error);

/* A few samples of each, and the second check. */
gt_status subjects_time(const track *on, entrants *chosen, gt_error *error);

/* Warms them all up, and only then has the profiler watch `runs` of each, or one of a long one. The
 * session is in this process. */
gt_status subjects_capture(const track *on, entrants *chosen, const char *case_key, int runs,
                           gt_error *error);

#endif
