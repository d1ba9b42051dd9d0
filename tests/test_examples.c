/* The configs in docs/examples/kernels: each compiles, passes, and is caught with a fault planted.
 */
#include "tests/support/own.h"

typedef struct example {
    const char *name;
    const char *source, *sound, *faulty; /* the fault, and where it goes */
    const char *candidate, *symptom;     /* one that then has it */
} example;

static const example examples[] = {
    {"matvec", "matvec.c", "y[i] = sum;", "y[i] = (float)sum;", "openmp:SCHEDULE=static:THREADS=2",
     "y[0] is"},
    {"add", "add.cu", "i < n", "i <= n", "strided:ITEMS=8:BLOCK=1024", "past the end of c"},
    {"sum", "sum.cu", "warp = 1", "warp = 2", "two-pass:BLOCK=256:WAVES=2", "total[0] is"},
    {"histogram", "histogram.cu", "atomicAdd(&own[values[i]], 1)", "own[values[i]]++",
     "shared:BLOCK=256:WAVES=1", "counts[0] is"},
    {"convolve", "convolve.cu", "weights[i][j]", "weights[j][i]", "constant:X=32:Y=2:ROWS=1",
     "out[0, 0] is"},
    {"transpose", "transpose.cu", "top + x < m", "top + x < m - 1", "tiled:TILE=32:PAD=1:ROWS=8",
     "b[0, 2999] is nan (it was never written)"},
    {"softmax", "softmax.cu", "sum += __shfl_xor_sync(~0U, sum, reach)", "sum += sum",
     "lanes:LANES=8:BLOCK=128", "y[0, "},
    {"relax", "relax.cu", "x <= n", "x < n", "red-black:X=32:Y=4", "u[1, 1000] is"},
    {"hgemm", "hgemm.cu", "p < k", "p < k - 16", "wmma:TILES=2:WARPS=2", "c[0, 0] is"},
    {"small_gemm", "small_gemm.cu", "right[p * n + i % n]", "right[i % n * n + p]",
     "mine:THREADS=64", "wrong"},
};

static void copy_examples(void) { HOST(0, "cp \"$TEST_ROOT\"/docs/examples/kernels/* ."); }

static void passes_and_is_caught(const example *e, bool on_gpu) {
    copy_examples();
    EITHER(0, "rm -f e.db; gputune sweep %s.ini --db e.db", e->name);
    SELECTS("", "e.db",
            "SELECT variant, params, reason FROM results WHERE cause OR NOT (status = 'ok' OR "
            "variant != 'mine' AND op = 'gemm')");
    edit_file(e->source, e->sound, e->faulty);
    EITHER(1, "rm -f e.db; gputune sweep %s.ini --db e.db --variants %s", e->name, e->candidate);
    SELECTS("wrong", "e.db", "SELECT DISTINCT status FROM results");
    HAS(printed, e->symptom);
}

TEST(the_loop_on_the_cpu_passes_and_its_fault_is_caught) {
    passes_and_is_caught(&examples[0], false);
}

TEST(each_kernel_passes_and_its_fault_is_caught) {
    need_gpu();
    for (size_t i = 1; i < COUNT(examples); i++) passes_and_is_caught(&examples[i], true);
}

TEST(each_kernel_compiles_with_nvrtc_and_fits_its_arguments) {
    copy_examples();
    for (size_t i = 1; i < COUNT(examples); i++) {
        HOST(0, "gputune sweep %s.ini --dry-run --variants %s", examples[i].name,
             examples[i].candidate);
        HAS(complained, "compiles with NVRTC, and its arguments fit");
    }
    HOST(0, "gputune sweep sgemm.ini --dry-run");
    HAS(printed, "265 candidates");
}

TEST(the_readme_shows_the_shortest_as_it_is) {
    copy_examples();
    HOST(0, "test \"$(cat add.cu add.ini | grep -vxFf \"$TEST_ROOT/README.md\")\" = ''");
}

RUN_TESTS(CASE(the_loop_on_the_cpu_passes_and_its_fault_is_caught),
          CASE(each_kernel_passes_and_its_fault_is_caught),
          CASE(each_kernel_compiles_with_nvrtc_and_fits_its_arguments),
          CASE(the_readme_shows_the_shortest_as_it_is))
