/* One candidate's steps in a worker. What goes wrong with the candidate retires it, and the step
 * still returns GT_OK; any other status stops the sweep. A step for a retired entrant does nothing.
 */
#ifndef HARNESS_RACE_STEPS_H
#define HARNESS_RACE_STEPS_H

#include "harness/race/entrant.h"
#include "harness/race/session.h"

typedef struct track {
    session *session;
    double timeout;
    bool power; /* measure it for every candidate, however short its run */
} track;

/* Runs and checks the candidate on the first inputs with no other plan alive, and notes its memory.
 */
gt_status step_qualify(const track *on, entrant *e, gt_error *error);

/* Each of these first makes and warms the plan, if it is not alive. */
gt_status step_ready(const track *on, entrant *e, gt_error *error);
gt_status step_sample(const track *on, entrant *e, gt_error *error);
gt_status step_recheck(const track *on, entrant *e,
                       gt_error *error); /* on new inputs, with no new prepare */

/* Destroys the plan if it is alive, even that of a retired entrant. */
gt_status step_drop(const track *on, entrant *e, gt_error *error);

#endif
