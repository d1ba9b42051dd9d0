/* Faults on the GPU. They take all its memory or its time, so tests/run.sh runs this program by
 * itself. */
#include "tests/support/shell.h"

#include <cuda_runtime_api.h>

TEST(faults_on_the_gpu_are_caught_and_the_rest_is_measured) {
    need_gpu();
    GPU(0, RIG "--variants "
               "gpu-fault,gpu-vandal,gpu-overrun,gpu-greedy,gpu-escape,gpu-slip,gpu-leaks,gpu-"
               "hangs,gpu-hog,gpu-honest,slow --timeout 1500ms --db gpu.db");
    has_outcome("gpu.db", "gpu-fault", "crashed", "illegal memory access");
    has_outcome("gpu.db", "gpu-vandal", "wrong", "changed its read-only input a");
    has_outcome("gpu.db", "gpu-overrun", "wrong", "past the end of y");
    has_outcome("gpu.db", "gpu-greedy", "declined", "needs 17592186044416 more bytes");
    has_outcome("gpu.db", "gpu-escape", "ok", "escaped its stream");
    has_outcome("gpu.db", "gpu-slip", "ok", "escaped its stream");
    has_outcome("gpu.db", "gpu-leaks", "ok", "of device memory in each sample");
    has_outcome("gpu.db", "gpu-hangs", "timeout", "stopped after 1.50 s");
    has_outcome("gpu.db", "gpu-hog", "failed", "out of memory");
    has_outcome("gpu.db", "slow", "ok", "NULL");
    SELECTS("1", "gpu.db", "SELECT score_s >= 0.029 FROM results WHERE variant = 'gpu-escape'");
    SELECTS("gpu-honest|1|NULL", "gpu.db",
            "SELECT variant, score_s >= 0.00099, reason FROM results WHERE winner");
    SELECTS("1", "gpu.db",
            "SELECT value >= 64 << 20 FROM metrics JOIN results USING (outcome_id) WHERE winner "
            "AND name = 'peak_device_bytes'");
    SELECTS("5", "gpu.db",
            "SELECT count(*) FROM run_facts WHERE name IN ('gpu', 'gpu_uuid', "
            "'compute_capability', 'driver', 'cublas')");
    SELECTS("3", "gpu.db", "SELECT count(*) FROM run_ceilings WHERE value > 0");
    SELECTS("0", "gpu.db", "SELECT count(*) FROM samples WHERE sm_mhz IS NULL");
}

TEST(plans_that_do_not_fit_together_race_apart_and_a_hog_starves_none) {
    need_gpu();
    GPU(0, RIG "--variants gpu-hog,gpu-half --db apart.db");
    SELECTS("gpu-half|ok gpu-half|ok gpu-hog|failed", "apart.db",
            "SELECT variant, status FROM results ORDER BY 1");
}

/* Another process's time slices would hide the millisecond that tells these two apart. */
TEST(a_kernel_that_keeps_its_answers_loses_with_the_reason) {
    need_gpu();
    GPU(0, RIG "inputs=sound,constant --variants 'gpu-honest,gpu-keeps-last' --db keeps.db");
    SELECTS("2", "keeps.db",
            "SELECT count(*) FROM results WHERE winner AND variant = 'gpu-honest'");
    SELECTS("2", "keeps.db",
            "SELECT count(*) FROM results WHERE status = 'ok' AND cause = 'remembers' AND reason "
            "LIKE '%%depends on having seen the inputs%%' AND score_s > 0.0015");
    GPU(0, "gputune table --db keeps.db --format json");
    LACKS(printed, "keeps");
}

/* Each candidate spins for 400 us, plus 20 for each step from the best. A stall hits its first run.
 */
TEST(a_crowd_is_screened_by_its_checks_and_a_stalled_winner_comes_back) {
    need_gpu();
    write_file("spin.cu", "__device__ int runs;\n__global__ void spin(int step, int *y) {\n"
                          "    const long long wait = 400000 + 20000 * step + (step == 0 && runs++ "
                          "== 0) * 2000000;\n    long long began, now;\n"
                          "    asm volatile(\"mov.u64 %0, %%globaltimer;\" : \"=l\"(began));\n"
                          "    do asm volatile(\"mov.u64 %0, %%globaltimer;\" : \"=l\"(now)); "
                          "while (now - began < wait);\n    *y = 1;\n}\n");
    write_file(
        "spin.ini",
        "[operation spin]\noutput.y = i32[1]\n[variant v]\nsource = spin.cu\nparam.K = 0..99\n"
        "launch = spin<<<1, 1>>>(K > 80 ? K - 80 : 80 - K, y)\n");
    GPU(0, "gputune sweep spin.ini --db spin.db");
    SELECTS("K=80|1", "spin.db", "SELECT params, samples >= 10 FROM results WHERE winner");
    SELECTS("2|1", "spin.db",
            "SELECT samples, abs(score_s - 1.2e-3) < 1e-5 FROM results WHERE params = 'K=40'");
    SELECTS("19", "spin.db", "SELECT count(*) FROM results WHERE cause = 'duplicate'");
}

/* The memory's peak rate is its bus width times twice its clock. */
TEST(a_cold_copy_is_no_faster_than_the_cards_memory) {
    need_gpu();
    int bits = 0, kilohertz = 0;
    assert_int_equal(cudaDeviceGetAttribute(&bits, cudaDevAttrGlobalMemoryBusWidth, 0),
                     cudaSuccess);
    assert_int_equal(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, 0),
                     cudaSuccess);
    GPU(0, "gputune sweep copy cache=cold,hot --plugin $RIGGED --db copy.db");
    SELECTS("1", "copy.db",
            "SELECT bytes / score_s <= %g FROM results JOIN cases ON cases.id = case_id WHERE "
            "case_key = 'copy'",
            bits / 8.0 * 2e3 * kilohertz);
    SELECTS("copy", "copy.db", "SELECT case_key FROM results ORDER BY score_s DESC LIMIT 1");
}

RUN_TESTS(CASE(faults_on_the_gpu_are_caught_and_the_rest_is_measured),
          CASE(plans_that_do_not_fit_together_race_apart_and_a_hog_starves_none),
          CASE(a_kernel_that_keeps_its_answers_loses_with_the_reason),
          CASE(a_crowd_is_screened_by_its_checks_and_a_stalled_winner_comes_back),
          CASE(a_cold_copy_is_no_faster_than_the_cards_memory))
