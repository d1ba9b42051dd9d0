/* Progress on standard error: a bar with the time left on a terminal, and a line for each case
 * otherwise. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct progress {
    bool is_terminal, is_drawn;
    size_t total, index;
    size_t measured; /* cases before this one that took time; the others were in the database */
    double began, deadline, drawn_at;
    const char *label;
} progress;

/* `deadline` is when the budget ends, on the monotonic clock; it may be infinite. */
progress progress_start(size_t total, double deadline);

/* `label` must last until progress_end_case. `reasons` may be NULL. */
void progress_begin_case(progress *bar, size_t index, const char *label, const char *reasons);
void progress_update(void *context, double fraction); /* `context` is the progress */

/* Takes the bar off the screen, so that something else can be printed. */
void progress_end_case(progress *bar);
