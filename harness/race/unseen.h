/* Times a leader on inputs that it has not seen. A race repeats one set of inputs, so a variant
 * that keeps its last answer, or starts from it, would otherwise be timed doing nothing. */
#pragma once

#include "harness/race/steps.h"

/* Sets e->unseen, and brings its score up to date. It is a step, as in steps.h. */
gt_status examine_on_unseen_inputs(const step_context *on, trial *t, gt_error *error);
