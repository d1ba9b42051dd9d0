#include "harness/worker/power.h"

#include "harness/util/clock.h"

#include <math.h>
#include <unistd.h>

enum { POLL_US = 2000 };

/* What the counter adds in the first tenth of a second may have been spent before the start. */
static const double LEAD_IN_S = 0.1, SHORTEST_SPAN_S = 0.19, PATIENCE_S = 1.5;

static void *watch(void *context) {
    power_meter *meter = context;
    unsigned long long first = 0, last = 0, now = 0;
    double first_at = NAN;
    for (; !meter->stopping; usleep(POLL_US)) {
        if (clock_now() < meter->started_at + LEAD_IN_S) continue;
        if (meter->source->get_energy(meter->source->device, &now) != 0) break;
        const double at = clock_now();
        if (last && now != last && isnan(first_at)) {
            first = now;
            first_at = at;
        }
        if (now != last && at - first_at >= SHORTEST_SPAN_S)
            meter->watts = 1e-3 * (double)(now - first) / (at - first_at);
        last = now;
    }
    return NULL;
}

void power_start(power_meter *meter, const nvml *source) {
    *meter = (power_meter){.source = source, .started_at = clock_now(), .watts = NAN};
    if (!source || !source->get_energy || pthread_create(&meter->thread, NULL, watch, meter) != 0)
        meter->source = NULL;
}

bool power_is_pending(const power_meter *meter) {
    const double watts = meter->watts;
    return meter->source && isnan(watts) && clock_now() < meter->started_at + PATIENCE_S;
}

double power_stop(power_meter *meter) {
    meter->stopping = true;
    if (meter->source && pthread_join(meter->thread, NULL) != 0) return NAN;
    return meter->watts;
}
