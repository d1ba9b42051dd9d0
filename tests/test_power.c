#include "harness/util/clock.h"
#include "harness/worker/power.h"
#include "tests/support/shell.h"

#include <unistd.h>

static int at_200_watts(void *device, unsigned long long *millijoules) {
    (void)device;
    *millijoules = (unsigned long long)(200e3 * clock_now());
    return 0;
}

static int stuck(void *device, unsigned long long *millijoules) {
    (void)device;
    *millijoules = 7;
    return 0;
}

static double watch(const nvml *source, bool waits) {
    power_meter meter;
    power_start(&meter, source);
    while (waits && power_is_pending(&meter)) usleep(1000);
    return power_stop(&meter);
}

TEST(the_meter_gives_a_mean_only_when_it_has_seen_one) {
    NEAR(watch(&(nvml){.get_energy = at_200_watts}, true), 200, 60);
    assert_true(isnan(watch(&(nvml){.get_energy = at_200_watts}, false)));
    assert_true(isnan(watch(&(nvml){.get_energy = stuck}, true)));
    assert_true(isnan(watch(&(nvml){0}, true)));
}

TEST(a_naive_loops_power_is_stored_unasked_and_a_short_runs_when_asked) {
    need_gpu();
    static const char *const metered =
        "SELECT variant FROM results JOIN metrics USING (outcome_id) WHERE name = 'power_w' AND "
        "value BETWEEN 5 AND 2000 ORDER BY 1";
    GPU(0, "gputune sweep quadform vectors=4000 matrices=200 --variants cublas-loop,fused --db "
           "long.db");
    SELECTS("cublas-loop", "long.db", "%s", metered);
    GPU(0, "gputune sweep quadform matrices=200 --variants fused,openblas --power all --db all.db");
    SELECTS("fused", "all.db", "%s", metered);
    HAS(printed, "power_w=");
}

TEST(the_power_setting_takes_two_values) {
    HOST(2, "gputune sweep quadform --power yes --dry-run");
    HAS(complained, "must be all or long");
}

RUN_TESTS(CASE(the_meter_gives_a_mean_only_when_it_has_seen_one),
          CASE(a_naive_loops_power_is_stored_unasked_and_a_short_runs_when_asked),
          CASE(the_power_setting_takes_two_values))
