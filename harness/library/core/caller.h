/* The state of CUDA in the calling thread, which a library call must leave as it finds it. */
#pragma once

#include <gputune/plan.h>

/* Gives GT_INVALID if an error of the caller's is pending, and leaves that error for the caller to
 * read. Otherwise it says whether the stream is being captured in a graph. */
gt_status caller_enter(gt_stream stream, bool *is_capturing, gt_error *error);

/* The same for `step`, which allocates or waits, and so would spoil a capture: it refuses one. */
gt_status caller_enter_uncaptured(gt_stream stream, const char *step, gt_error *error);

/* Whether a fault on the device has ended the context, so that no other variant could run either.
 */
bool context_has_faulted(void);
