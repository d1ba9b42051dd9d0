/* The median of some samples, and how well it is known. */
#pragma once

#include <stddef.h>

/* From this many samples on, the interval has its full confidence. With fewer it is their range. */
enum { FEWEST_FOR_CONFIDENCE = 6 };

typedef struct estimate {
    size_t count;
    double median, low, high; /* NaN with no samples */
} estimate;

/* Sorts `values`. The interval lies between two of them, and holds the true median with probability
 * 95% or more, whatever the distribution. */
estimate estimate_of(double *values, size_t count);
