#ifndef HARNESS_UTIL_CLOCK_H
#define HARNESS_UTIL_CLOCK_H

#include <time.h>

/* Seconds on the monotonic clock. */
static inline double clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
