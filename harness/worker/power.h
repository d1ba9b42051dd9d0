/* The card's mean power, from NVML's energy counter. The counter moves only about ten times a
 * second, so a thread watches it, and the mean is taken between the first and last moves seen. */
#pragma once

#include "harness/worker/nvml.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct power_meter {
    const nvml *source; /* NULL if it is not watching */
    pthread_t thread;
    double started_at;
    atomic_bool stopping;
    _Atomic double watts;
} power_meter;

/* With no source, or no counter in it, the meter reads NaN. */
void power_start(power_meter *meter, const nvml *source);

/* True until it has watched long enough for a mean, or has given up. */
bool power_is_pending(const power_meter *meter);

/* Watts, or NaN if it did not watch long enough. */
double power_stop(power_meter *meter);
