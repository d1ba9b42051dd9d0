/* The rules of measurement, against variants that break them. */
#include "kernels/measure/words.h"
#include "tests/support/shell.h"

TEST(no_bad_candidate_wins_or_ends_the_sweep) {
    HOST(0, "gputune sweep --plugin $RIGGED rig --variants 'bad-*,honest,picky,chatty,leaks' --db "
            "bad.db");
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
        {"bad-exits", "crashed", "exited with status 0"},
        {"bad-killed", "crashed", "runs out of memory"},
        {"bad-runs-out", "failed", "out of memory"},
        {"leaks", "ok", "of host memory in each sample"},
    };
    for (size_t i = 0; i < COUNT(expected); i++) {
        has_outcome("bad.db", expected[i][0], expected[i][1], expected[i][2]);
        HAS(printed, expected[i][2]);
    }
    SELECTS("chatty|0 honest|1 leaks|0", "bad.db",
            "SELECT variant, winner FROM results WHERE status = 'ok' OR winner OR score_s ORDER BY "
            "variant");
    /* It lost early to a cheat, and raced again once that was found out. */
    SELECTS("1", "bad.db", "SELECT samples >= 10 FROM results WHERE winner");
    LACKS(printed, "chatter");
    HAS(complained, "chatter");
}

/* Each is right on any inputs, and takes twice as long as the honest one on new ones. */
TEST(a_variant_that_keeps_its_answers_loses_with_the_reason) {
    HOST(0, RIG "inputs=sound,constant --variants 'honest,keeps-*' --db keeps.db");
    SELECTS("2", "keeps.db", "SELECT count(*) FROM results WHERE winner AND variant = 'honest'");
    SELECTS("6", "keeps.db",
            "SELECT count(*) FROM results WHERE status = 'ok' AND cause = 'remembers' AND reason "
            "LIKE '%%depends on having seen the inputs%%' AND score_s > 0.006");
    HAS(printed, "depends on having seen the inputs");
    HOST(0, "gputune table --db keeps.db --format json");
    LACKS(printed, "keeps");
}

TEST(a_variant_that_is_slowed_by_the_making_of_inputs_is_not_blamed) {
    HOST(0, RIG "--variants feels-the-generator --db feels.db");
    SELECTS("1", "feels.db",
            "SELECT count(*) FROM results WHERE winner AND reason IS NULL AND score_s < 0.004");
}

TEST(the_hash_of_an_output_covers_its_last_bytes) {
    need_gpu();
    char *bytes = NULL;
    uint64_t *sum = NULL;
    assert_int_equal(cudaMallocHost((void **)&bytes, 16), cudaSuccess);
    assert_int_equal(cudaMalloc((void **)&sum, sizeof *sum), cudaSuccess);
    for (size_t count = 1; count <= 9; count++) {
        uint64_t hashes[11];
        /* No byte changed, each in turn, and the one past the end. */
        for (size_t changed = 0; changed <= count + 1; changed++) {
            memset(bytes, 0, 16);
            if (changed) bytes[changed - 1] = 1;
            assert_int_equal(cudaMemset(sum, 0, sizeof *sum), cudaSuccess);
            assert_int_equal(words_hash_launch(bytes, count, 0, sum, NULL), cudaSuccess);
            assert_int_equal(cudaMemcpy(&hashes[changed], sum, sizeof *sum, cudaMemcpyDefault),
                             cudaSuccess);
            assert_int_equal(hashes[changed] == hashes[0], changed == 0 || changed > count);
        }
    }
    assert_int_equal(cudaFree(sum), cudaSuccess);
    assert_int_equal(cudaFreeHost(bytes), cudaSuccess);
}

TEST(a_candidate_that_hangs_is_stopped) {
    HOST(0, "gputune sweep --plugin $RIGGED rig --variants hangs,honest,slow --timeout 2s --db "
            "hang.db");
    SELECTS("hangs|timeout honest|ok slow|ok", "hang.db",
            "SELECT variant, status FROM results ORDER BY variant");
}

TEST(a_case_with_no_correct_candidate_is_bad_news) {
    HOST(1, "gputune sweep --plugin $RIGGED rig --variants bad-nan,gpu-honest --db none.db");
    HAS(printed, "no winner");
    HOST(0, "gputune sweep --plugin $RIGGED rig --variants picky,gpu-honest --db skipped.db");
    has_outcome("skipped.db", "gpu-honest", "skipped", "no GPU");
}

TEST(a_slow_first_call_is_not_timed) {
    HOST(0, "gputune sweep --plugin $RIGGED rig --variants slow,slow-at-first --db first.db");
    SELECTS("slow-at-first", "first.db", "SELECT variant FROM results WHERE winner");
    SELECTS("0", "first.db", "SELECT count(*) FROM samples WHERE run_s >= 0.3");
}

TEST(reuse_spreads_the_cost_of_prepare) {
    HOST(
        0,
        "gputune sweep --plugin $RIGGED rig reuse=1,1000 --variants honest,prepares --db reuse.db");
    SELECTS("rig|honest rig reuse=1000|prepares", "reuse.db",
            "SELECT case_key, variant FROM results WHERE winner ORDER BY case_key");
    SELECTS("1 1", "reuse.db", "SELECT prepare_s >= 0.08 FROM results WHERE variant = 'prepares'");
}

TEST(a_field_too_large_for_one_heat_still_finds_its_best) {
    HOST(0, "gputune sweep --plugin $RIGGED rig --variants many --db many.db");
    SELECTS("81", "many.db", "SELECT count(*) FROM results WHERE status = 'ok' AND samples > 0");
    SELECTS("a=8:b=3", "many.db", "SELECT params FROM results WHERE winner");
}

TEST(a_case_too_large_for_memory_is_declined_with_its_size) {
    HOST(1, "gputune sweep --plugin $RIGGED rig n=1e14,4 --variants honest --db huge.db");
    SELECTS("declined ok", "huge.db", "SELECT status FROM results ORDER BY case_key");
    HAS(printed, "the case needs 11200000000000000 bytes");
}

TEST(a_run_records_its_machine) {
    HOST(0, "NVIDIA_TF32_OVERRIDE=0 gputune sweep gemm n=2 batch=2 --seed 5 --db facts.db");
    SELECTS("openblas openblas_build cpu threads NVIDIA_TF32_OVERRIDE", "facts.db",
            "SELECT name FROM run_facts ORDER BY position LIMIT 5");
    SELECTS("2", "facts.db", "SELECT count(*) FROM run_facts WHERE name IN ('compiler', 'build')");
    SELECTS("sweep|5|gputune sweep gemm n=2 batch=2 --seed 5 --db facts.db", "facts.db",
            "SELECT purpose, seed, command FROM runs");
    SELECTS("1", "facts.db", "SELECT count(*) = (SELECT sum(samples) FROM results) FROM samples");
}

TEST(inputs_are_made_once_a_case_and_the_time_is_accounted_for) {
    HOST(0, "gputune sweep --plugin $RIGGED rig inputs=logged --variants many,bad-nan,bad-vandal "
            "--db once.db 2>log >/dev/null; grep 'of the sweep' log; cat log >&2");
    assert_string_equal(printed, "filled round 0 of the sweep\nfilled round 1 of the sweep\n");
    HAS(complained, "Time: inputs ");
    SELECTS("checks inputs overhead plans samples", "once.db",
            "SELECT name FROM run_times WHERE seconds > 0");
}

TEST(a_crash_while_making_inputs_loses_only_that_case) {
    HOST(1,
         "gputune sweep --plugin $RIGGED rig inputs=crash,sound --variants honest --db inputs.db");
    SELECTS("ok failed", "inputs.db", "SELECT status FROM results ORDER BY case_key");
    HAS(printed, "while making the inputs: the worker died of signal 11");
}

TEST(a_size_that_overflows_is_refused_at_once) {
    HOST(2, "gputune sweep --plugin $RIGGED rig n=9e18 --db never.db");
    HAS(complained, "the size of k overflows");
}

RUN_TESTS(CASE(no_bad_candidate_wins_or_ends_the_sweep),
          CASE(a_variant_that_keeps_its_answers_loses_with_the_reason),
          CASE(a_variant_that_is_slowed_by_the_making_of_inputs_is_not_blamed),
          CASE(the_hash_of_an_output_covers_its_last_bytes),
          CASE(a_candidate_that_hangs_is_stopped),
          CASE(a_case_with_no_correct_candidate_is_bad_news), CASE(a_slow_first_call_is_not_timed),
          CASE(reuse_spreads_the_cost_of_prepare),
          CASE(a_field_too_large_for_one_heat_still_finds_its_best),
          CASE(a_case_too_large_for_memory_is_declined_with_its_size),
          CASE(a_run_records_its_machine),
          CASE(inputs_are_made_once_a_case_and_the_time_is_accounted_for),
          CASE(a_crash_while_making_inputs_loses_only_that_case),
          CASE(a_size_that_overflows_is_refused_at_once))
