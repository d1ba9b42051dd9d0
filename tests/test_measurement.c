/* The rules of measurement, against variants that break them. */
#include "tests/support/shell.h"

static void has_outcome(const char *database, const char *variant, const char *status,
                        const char *reason) {
    SELECTS(status, database, "SELECT status FROM results WHERE variant = '%s'", variant);
    const char *found = query(database, "SELECT reason FROM results WHERE variant = '%s'", variant);
    HAS(found, reason);
}

TEST(no_bad_candidate_wins_or_ends_the_sweep) {
    HOST(0, "gputune-rigged sweep rig --variants 'bad-*,honest,picky,chatty' --db bad.db");
    static const char *const expected[][3] = {
        {"bad-segfault", "crashed", "signal 11"},
        {"bad-late-abort", "crashed", "signal 6"},
        {"bad-fails", "failed", "gave"},
        {"bad-allocates", "failed", "allocates in run"},
        {"bad-vandal", "wrong", "changed its read-only input k"},
        {"bad-silent", "wrong", "was not written"},
        {"bad-nan", "wrong", "NaN"},
        {"bad-inexact", "wrong", "the error is 1e-09"},
        {"bad-overrun", "wrong", "past the end of y"},
        {"bad-underrun", "wrong", "before the start of y"},
        {"bad-remembers", "wrong", "on new inputs"},
        {"picky", "declined", "picky"},
    };
    for (size_t i = 0; i < COUNT(expected); i++) {
        has_outcome("bad.db", expected[i][0], expected[i][1], expected[i][2]);
        HAS(printed, expected[i][2]);
    }
    SELECTS("chatty|0 honest|1", "bad.db",
            "SELECT variant, winner FROM results WHERE status = 'ok' OR winner OR score_s ORDER BY "
            "variant");
    /* It lost early to a cheat, and raced again once that was found out. */
    SELECTS("1", "bad.db", "SELECT samples >= 10 FROM results WHERE winner");
    LACKS(printed, "chatter");
    HAS(complained, "chatter");
}

TEST(a_candidate_that_hangs_is_stopped) {
    HOST(0, "gputune-rigged sweep rig --variants hangs,honest,slow --timeout 2s --db hang.db");
    SELECTS("hangs|timeout honest|ok slow|ok", "hang.db",
            "SELECT variant, status FROM results ORDER BY variant");
}

TEST(a_case_with_no_correct_candidate_is_bad_news) {
    HOST(1, "gputune-rigged sweep rig --variants bad-nan,gpu-honest --db none.db");
    HAS(printed, "no winner");
    HOST(0, "gputune-rigged sweep rig --variants picky,gpu-honest --db skipped.db");
    has_outcome("skipped.db", "gpu-honest", "skipped", "no GPU");
}

TEST(a_slow_first_call_is_not_timed) {
    HOST(0, "gputune-rigged sweep rig --variants slow,slow-at-first --db first.db");
    SELECTS("slow-at-first", "first.db", "SELECT variant FROM results WHERE winner");
    SELECTS("0", "first.db", "SELECT count(*) FROM samples WHERE run_s >= 0.3");
}

TEST(reuse_spreads_the_cost_of_prepare) {
    HOST(0, "gputune-rigged sweep rig reuse=1,1000 --variants honest,prepares --db reuse.db");
    SELECTS("rig|honest rig reuse=1000|prepares", "reuse.db",
            "SELECT case_key, variant FROM results WHERE winner ORDER BY case_key");
    SELECTS("1 1", "reuse.db", "SELECT prepare_s >= 0.08 FROM results WHERE variant = 'prepares'");
}

TEST(a_field_too_large_for_one_heat_still_finds_its_best) {
    HOST(0, "gputune-rigged sweep rig --variants many --db many.db");
    SELECTS("81", "many.db", "SELECT count(*) FROM results WHERE status = 'ok' AND samples > 0");
    SELECTS("a=8:b=3", "many.db", "SELECT params FROM results WHERE winner");
}

TEST(a_case_too_large_for_memory_is_declined_with_its_size) {
    HOST(1, "gputune-rigged sweep rig n=1e14,4 --variants honest --db huge.db");
    SELECTS("declined ok", "huge.db", "SELECT status FROM results ORDER BY case_key");
    HAS(printed, "the case needs 8800000000000000 bytes");
}

TEST(a_run_records_its_machine) {
    HOST(0, "NVIDIA_TF32_OVERRIDE=0 gputune sweep gemm n=2 batch=2 --seed 5 --db facts.db");
    SELECTS("cpu threads openblas compiler build NVIDIA_TF32_OVERRIDE", "facts.db",
            "SELECT name FROM run_facts ORDER BY position LIMIT 6");
    SELECTS("sweep|5|gputune sweep gemm n=2 batch=2 --seed 5 --db facts.db", "facts.db",
            "SELECT purpose, seed, command FROM runs");
    SELECTS("1", "facts.db", "SELECT count(*) = (SELECT sum(samples) FROM results) FROM samples");
}

TEST(faults_on_the_gpu_are_caught_and_the_rest_is_measured) {
    need_gpu();
    GPU(0, "gputune-rigged sweep rig --variants 'gpu-*,slow' --db gpu.db");
    has_outcome("gpu.db", "gpu-fault", "crashed", "illegal memory access");
    has_outcome("gpu.db", "gpu-vandal", "wrong", "changed its read-only input a");
    has_outcome("gpu.db", "gpu-overrun", "wrong", "past the end of y");
    has_outcome("gpu.db", "gpu-greedy", "declined", "needs 17592186044416 more bytes");
    has_outcome("gpu.db", "gpu-escape", "ok", "escaped its stream");
    SELECTS("1", "gpu.db", "SELECT score_s >= 0.029 FROM results WHERE variant = 'gpu-escape'");
    SELECTS("gpu-honest|1", "gpu.db",
            "SELECT variant, score_s >= 0.00099 FROM results WHERE winner");
    SELECTS("1", "gpu.db",
            "SELECT value >= 64 << 20 FROM metrics JOIN results USING (outcome_id) WHERE winner "
            "AND name = 'peak_device_bytes'");
    SELECTS("5", "gpu.db",
            "SELECT count(*) FROM run_facts WHERE name IN ('gpu', 'gpu_uuid', "
            "'compute_capability', 'driver', 'cublas')");
    SELECTS("3", "gpu.db", "SELECT count(*) FROM run_ceilings WHERE value > 0");
    SELECTS("0", "gpu.db", "SELECT count(*) FROM samples WHERE sm_mhz IS NULL");
}

RUN_TESTS(CASE(no_bad_candidate_wins_or_ends_the_sweep), CASE(a_candidate_that_hangs_is_stopped),
          CASE(a_case_with_no_correct_candidate_is_bad_news), CASE(a_slow_first_call_is_not_timed),
          CASE(reuse_spreads_the_cost_of_prepare),
          CASE(a_field_too_large_for_one_heat_still_finds_its_best),
          CASE(a_case_too_large_for_memory_is_declined_with_its_size),
          CASE(a_run_records_its_machine),
          CASE(faults_on_the_gpu_are_caught_and_the_rest_is_measured))
