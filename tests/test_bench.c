/* `gputune bench`, through the real Google Benchmark. */
#include "tests/support/shell.h"

#include <jansson.h>

#define BENCH "gputune bench --plugin $RIGGED rig "
#define JSON " --benchmark_format=json "

/* The document lasts until the next call. */
static json_t *document(void) {
    static json_t *root;
    json_decref(root);
    root = json_loads(printed, 0, NULL);
    REQUIRE(root, "this is not JSON:\n%s", printed);
    return root;
}

static double number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static const char *text(const json_t *object, const char *key) {
    const char *value = json_string_value(json_object_get(object, key));
    return value ? value : "";
}

ON_BOTH(its_json_has_the_stored_samples_mean_and_the_counters) {
    EITHER(0,
           "gputune bench gemm n=8 batch=10 --variants %s --db %s.db --benchmark_min_time=7x" JSON,
           on_gpu ? "cublas-loop" : "openblas:parallel=matrix", HOME);
    const json_t *root = document(), *row = json_array_get(json_object_get(root, "benchmarks"), 0);
    HAS(text(row, "name"),
        on_gpu ? "gemm/n=8/batch=10/cublas-loop/manual_time" : "/openblas:parallel=matrix/");
    HAS(text(json_object_get(root, "context"), on_gpu ? "gpu_uuid" : "build"),
        on_gpu ? "GPU-" : GT_VERSION);
    NEAR(number(row, "iterations"), 7, 0);
    assert_string_equal(text(row, "time_unit"), "ns");
    const double seconds = 1e-9 * number(row, "real_time");
    NEAR(number(row, "flops") * seconds, 2 * 8 * 8 * 8 * 10, 1e-3);
    NEAR(number(row, "bytes") * seconds, 3 * 8 * 8 * 10 * 4, 1e-3);
    SELECTS("7|1", on_gpu ? "device.db" : "host.db",
            "SELECT count(*), abs(avg(run_s) / %.17g - 1) < 1e-9 FROM samples", seconds);
}

TEST(only_checked_candidates_are_registered) {
    HOST(0, BENCH "--variants bad-nan,bad-segfault,bad-remembers,picky,honest,gpu-honest --db "
                  "checked.db --benchmark_list_tests");
    assert_string_equal(printed, "rig/honest/manual_time\n");
    HAS(complained, "bad-remembers wrong: on new inputs");
    HOST(1, BENCH "--variants bad-nan --db checked.db");
    HAS(complained, "no candidate is correct in 1 case");
}

TEST(set_up_happens_once_however_many_repetitions) {
    HOST(0, BENCH "inputs=logged --variants counted,honest --db once.db --benchmark_min_time=2x "
                  "--benchmark_repetitions=4 "
                  "--benchmark_enable_random_interleaving=true 2>&1 | grep -E '^(filled|created)'");
    assert_string_equal(printed,
                        "filled round 0 of the sweep\ncreated\nfilled round 1 of the sweep\n");
    SELECTS("8 8", "once.db", "SELECT samples FROM outcomes");
}

TEST(wall_time_limits_the_iterations) {
    HOST(0, BENCH "--variants honest --db wall.db --benchmark_min_time=1000 --wall-time 40ms" JSON);
    assert_in_range(
        number(json_array_get(json_object_get(document(), "benchmarks"), 0), "iterations"), 1, 10);
}

TEST(a_crash_in_a_benchmark_is_its_error_and_the_rest_run) {
    HOST(0, BENCH "--variants bad-late-abort,honest --db crash.db --benchmark_min_time=2x" JSON);
    const json_t *rows = json_object_get(document(), "benchmarks");
    HAS(text(json_array_get(rows, 0), "error_message"), "died of signal 6");
    NEAR(number(json_array_get(rows, 1), "iterations"), 2, 0);
    SELECTS("crashed ok", "crash.db", "SELECT status FROM outcomes");
}

TEST(the_filter_spares_the_checks_and_no_winner_changes) {
    HOST(0, RIG "n=1 --variants slow --db kept.db && NVIDIA_TF32_OVERRIDE=0 " BENCH
                "n=1,2 --variants 'honest,bad-*' --db kept.db --benchmark_filter=honest "
                "--benchmark_min_time=1x");
    LACKS(complained, "bad-");
    SELECTS("slow|1|1", "kept.db", "SELECT variant, winner, is_current FROM results");
    SELECTS("2", "kept.db",
            "SELECT count(*) FROM races JOIN runs ON runs.id = run_id WHERE purpose = 'bench'");
    HOST(0, BENCH "n=1 --variants winner,honest --db kept.db --benchmark_filter=-honest "
                  "--benchmark_list_tests");
    assert_string_equal(printed, "rig/n=1/slow/manual_time\n");
}

TEST(bad_flags_exit_2_and_replace_nothing) {
    static const char *const lines[][2] = {
        {"--benchmark_filtr=x", "does not take --benchmark_filtr"},
        {"--benchmark_format=yaml", "has a value that Google Benchmark does not take"},
        {"--benchmark_min_time=soon", "--benchmark_min_time"},
        {"--benchmark_min_time=0x", "above zero"},
        {"'--benchmark_filter=('", "no regular expression"},
        {"--benchmark_filter=nothing", "selects nothing"},
        {"--benchmark_repetitions=-1", "--benchmark_repetitions"},
        {"--benchmark_out=.", "is a folder"},
        {"--benchmark_out=safe.db", "would replace a file"}};
    HOST(0, RIG "--variants honest --db safe.db && cp safe.db before");
    for (size_t i = 0; i < COUNT(lines); i++) {
        HOST(2, BENCH "--variants honest --db safe.db %s", lines[i][0]);
        HAS(complained, lines[i][1]);
    }
    HOST(0, "cmp safe.db before");
}

TEST(its_file_is_replaced_whole_or_not_at_all) {
    write_file("out.json", "precious");
    HOST(130,
         "timeout -s INT --preserve-status 2 " BENCH
         "--variants honest --db whole.db --benchmark_repetitions=999 --benchmark_out=out.json");
    LACKS(printed, "ERROR");
    HOST(2, BENCH "--variants gpu-honest --db whole.db --benchmark_out=out.json");
    HAS(complained, "there is nothing to run");
    assert_string_equal(read_file("out.json"), "precious");
    HOST(2,
         BENCH "--variants honest --db whole.db --benchmark_min_time=1x --benchmark_out=/dev/full");
    HAS(complained, "No space left");
}

TEST(googles_compare_script_reads_it) {
    HOST(0, "test -f /usr/share/benchmark/compare.py && /usr/bin/python3 -c 'import scipy' && echo "
            "here; true");
    if (!printed[0]) {
        print_message("needs Google Benchmark's tools:\n");
        skip();
    }
    HOST(0, "for side in old new; do " BENCH
            "--variants honest --db tools.db --benchmark_min_time=2x --benchmark_repetitions=3 "
            "--benchmark_out=$side.json >/dev/null || exit 1; done; /usr/bin/python3 -B "
            "/usr/share/benchmark/compare.py "
            "--no-color benchmarks old.json new.json");
    HAS(printed, "rig/honest/manual_time_pvalue");
    HAS(printed, "OVERALL_GEOMEAN");
}

RUN_TESTS(BOTH(its_json_has_the_stored_samples_mean_and_the_counters),
          CASE(only_checked_candidates_are_registered),
          CASE(set_up_happens_once_however_many_repetitions), CASE(wall_time_limits_the_iterations),
          CASE(a_crash_in_a_benchmark_is_its_error_and_the_rest_run),
          CASE(the_filter_spares_the_checks_and_no_winner_changes),
          CASE(bad_flags_exit_2_and_replace_nothing),
          CASE(its_file_is_replaced_whole_or_not_at_all), CASE(googles_compare_script_reads_it))
