/* One candidate's steps in a worker. What goes wrong with the candidate retires it, and the step
 * still returns GT_OK; any other status stops the race. A step for a retired entrant does nothing.
 */
#ifndef HARNESS_RACE_STEPS_H
#define HARNESS_RACE_STEPS_H

#include "harness/race/entrant.h"
#include "harness/race/session.h"

#define NO_BUDGET "no budget left"

typedef struct track {
    session *session;
    double timeout;
} track;

/* When to give up on a candidate before its time-out. Either may be infinite. */
typedef struct patience {
    double hopeless_s; /* a score past which it cannot matter */
    double until;      /* the end of its case's part of the budget */
} patience;

/* Creates and prepares the plan, which is enough to see whether it declines. `limits` may be NULL.
 */
gt_status step_enter(const track *on, entrant *e, const patience *limits, gt_error *error);

/* step_enter, then a checked run on the first inputs. The plan stays alive. */
gt_status step_qualify(const track *on, entrant *e, const patience *limits, gt_error *error);

/* Each of these first makes the plan, if it is not alive. */
gt_status step_warm(const track *on, entrant *e, gt_error *error);
gt_status step_sample(const track *on, entrant *e, gt_error *error);
gt_status step_capture(const track *on, entrant *e, gt_error *error); /* for a profiler */

/* On new inputs, with no new prepare. `wants_power` runs it on until that shows. */
gt_status step_recheck(const track *on, entrant *e, bool wants_power, gt_error *error);

/* One sample on a round from session_unseen_round, which is not added to the entrant's. After one
 * or more, step_leave_unseen puts the usual inputs back, and prepares the plan for them. */
gt_status step_sample_unseen(const track *on, entrant *e, int round, sample *out, gt_error *error);
gt_status step_leave_unseen(const track *on, entrant *e, gt_error *error);

/* Destroys the plan if it is alive, even that of a retired entrant. */
gt_status step_drop(const track *on, entrant *e, gt_error *error);

#endif
