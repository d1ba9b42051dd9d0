/* Throttled samples, and other processes on the card. */
#include "harness/race/score.h"
#include "tests/support/shell.h"

#include <cuda_runtime_api.h>

enum { IDLE = 0x1, POWER_CAP = 0x4, HEAT = 0x20 };

/* Samples take 1 s, or 2 s where `reasons` has a mark of throttling. */
static const trial *sampled(const char *reasons) {
    static const gt_variant variant = {.name = "v", .kind = GT_CUSTOM};
    static trial_list field;
    trials_clear(&field);
    trial *t = trials_add(&field, &(gt_candidate){.variant = &variant}, 0);
    for (const char *c = reasons; *c; c++)
        trial_add_sample(t, &(sample){.run.timed_s = strchr("ph", *c) ? 2 : 1,
                                      .throttle_reasons = *c == 'p'   ? POWER_CAP
                                                          : *c == 'h' ? HEAT
                                                          : *c == 'i' ? IDLE
                                                                      : 0});
    trial_assess(t, 1);
    trial_conclude(t, 1);
    return t;
}

TEST(throttled_samples_are_set_aside_and_counted) {
    const trial *t = sampled("pp.hhi.p");
    NEAR(t->score.high, 1, 0);
    assert_int_equal(t->score.count, 3);
    NEAR(gt_metrics_get(&t->verdict.metrics, "throttled"), 5, 0);
    assert_null(t->reason);
}

TEST(a_candidate_that_is_always_throttled_is_scored_so_with_a_warning) {
    const trial *t = sampled("pppp.ppp");
    NEAR(t->score.median, 2, 0);
    HAS(t->reason, "throttled");
}

/* The card's settings are not ours to change, so a stand-in for NVML says that every other reading
 * is capped. */
TEST(a_sweep_counts_the_samples_that_nvml_marks) {
    need_gpu();
    write_file(
        "nvml.c",
        "int nvmlInit_v2(void) { return 0; }\nint nvmlDeviceGetHandleByUUID(void) { return 0; }\n"
        "int nvmlDeviceGetClockInfo(void *d, int c, unsigned *mhz) { *mhz = 999; return 0; }\n"
        "int nvmlDeviceGetCurrentClocksEventReasons(void *d, unsigned long long *r) { static int "
        "n; *r = n++ % 2 * 4; return 0; }\n");
    GPU(0, "mkdir fake && cc -shared -fPIC nvml.c -o fake/libnvidia-ml.so.1 && "
           "LD_LIBRARY_PATH=fake:$LD_LIBRARY_PATH gputune sweep rig spin_us=30000 --variants "
           "gpu-spin --plugin $RIGGED --db capped.db");
    HAS(complained, "Throttled: ");
    SELECTS("1|1", "capped.db",
            "SELECT samples = (SELECT sum(throttle_reasons = 0) FROM samples), value = (SELECT "
            "sum(throttle_reasons = 4) FROM samples) FROM results JOIN metrics USING (outcome_id) "
            "WHERE name = 'throttled'");
}

TEST(another_process_on_the_gpu_is_stored_with_the_run) {
    need_gpu();
    assert_int_equal(cudaFree(NULL), cudaSuccess); /* this one */
    GPU(0, "gputune sweep rig --variants gpu-honest --plugin $RIGGED --db shared.db");
    HAS(complained, "another process is using the GPU");
    SELECTS("1|1", "shared.db",
            "SELECT value LIKE 'another process%%', other_processes > 0 FROM run_facts, races "
            "WHERE name = 'warning'");
}

RUN_TESTS(CASE(throttled_samples_are_set_aside_and_counted),
          CASE(a_candidate_that_is_always_throttled_is_scored_so_with_a_warning),
          CASE(a_sweep_counts_the_samples_that_nvml_marks),
          CASE(another_process_on_the_gpu_is_stored_with_the_run))
