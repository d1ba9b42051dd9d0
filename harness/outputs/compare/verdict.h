/* Whether a candidate has changed between two readings. Pure functions. */
#pragma once

#include "harness/outputs/compare/snapshot.h"

typedef enum verdict {
    BROKE, /* it was ok, and now gives no correct answer */
    SLOWER,
    FASTER,
    MENDED,
    UNCLEAR, /* its median moved past the threshold, and its interval did not */
    SAME,
    MISSING, /* it had a time, and has not been measured again */
    UNTIMED, /* it is new, has no time in either snapshot, or was stopped too soon to tell */
    VERDICTS
} verdict;

/* The new time over the old. Where one was stopped, `value` is only a bound, and the interval is
 * open on that side. */
typedef struct ratio {
    double value, low, high;
} ratio;

const char *verdict_name(verdict v);

ratio ratio_of(const reading *old, const reading *new);

/* `threshold` is a factor, such as 1.05. Either reading may be NULL. */
verdict verdict_of(const reading *old, const reading *new, double threshold);
