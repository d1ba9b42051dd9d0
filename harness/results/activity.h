/* The categories into which a sweep's time is split. What is in no other is overhead. */
#pragma once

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
