/* What the worker's time goes on. The rest of a sweep's time is overhead. */
#ifndef HARNESS_RESULTS_ACTIVITY_H
#define HARNESS_RESULTS_ACTIVITY_H

typedef enum activity {
    ON_INPUTS,
    ON_PLANS,
    ON_CHECKS,
    ON_SAMPLES,
    ON_OVERHEAD,
    ACTIVITIES
} activity;

static inline const char *activity_name(activity kind) {
    static const char *const names[] = {"inputs", "plans", "checks", "samples", "overhead"};
    return names[kind];
}

#endif
