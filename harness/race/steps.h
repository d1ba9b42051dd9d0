/* The steps that take one trial through a worker: create, check, sample, drop. If the candidate
 * fails, that becomes the trial's outcome and the step still returns GT_OK; any other status is the
 * harness's own failure, and stops the race. A step for a rejected trial does nothing.
 */
#pragma once

#include "harness/race/score.h"
#include "harness/race/session.h"

#define NO_BUDGET "no budget left"

typedef struct step_context {
    session *session;
    double timeout;
} step_context;

/* When to give up on a candidate before its time-out. Each may be infinite. */
typedef struct time_limits {
    double hopeless_s; /* a score past which it cannot matter */
    double until;      /* the end of its case's part of the budget */
    double patience_s; /* with which it may give up by itself; see gt_plan_set_patience */
} time_limits;

/* What a step may take beyond its limits, for the driver to compile a variant's PTX. A plan's first
 * use of each kernel comes before its samples, which get nothing. */
double time_to_compile(const environment *machine, const gt_variant *variant, request_kind kind);

/* Creates and prepares the plan, which is enough to see whether it declines. `limits` may be NULL.
 */
gt_status step_enter(const step_context *on, trial *t, const time_limits *limits, gt_error *error);

/* step_enter, then a checked run on the first inputs. The plan stays alive. */
gt_status step_qualify(const step_context *on, trial *t, const time_limits *limits,
                       gt_error *error);

/* Each of these first makes the plan, if it is not alive. */
gt_status step_warm(const step_context *on, trial *t, gt_error *error);
gt_status step_sample(const step_context *on, trial *t, gt_error *error);
gt_status step_capture(const step_context *on, trial *t, gt_error *error); /* for a profiler */

/* Adds the metric "device_s", by graph replay, where the run can be captured. It rejects nothing.
 */
gt_status step_replay(const step_context *on, trial *t, gt_error *error);

/* On new inputs, with no new prepare. `wants_power` runs it on until that shows. */
gt_status step_recheck(const step_context *on, trial *t, bool wants_power, gt_error *error);

/* One sample on a round from session_unseen_round, which is not added to the trial's. After one
 * or more, step_leave_unseen puts the usual inputs back, and prepares the plan for them. */
gt_status step_sample_unseen(const step_context *on, trial *t, int round, sample *out,
                             gt_error *error);
gt_status step_leave_unseen(const step_context *on, trial *t, gt_error *error);

/* Destroys the plan if it is alive, even that of a rejected trial. */
gt_status step_drop(const step_context *on, trial *t, gt_error *error);
