#pragma once

#include <time.h>

static inline double clock_read(clockid_t which) {
    struct timespec now;
    clock_gettime(which, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Seconds on the monotonic clock, and since 1970. */
static inline double clock_now(void) { return clock_read(CLOCK_MONOTONIC); }
static inline double clock_date(void) { return clock_read(CLOCK_REALTIME); }
