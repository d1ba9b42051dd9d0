/* Drivers and cards unlike the one at hand, and the table that each gets. */
#include "harness/library/compile/loader.h"
#include "harness/library/core/architectures.h"
#include "harness/library/core/candidate.h"
#include "harness/library/dispatch/default_table.h"
#include "harness/library/dispatch/load.h"
#include "harness/race/steps.h"
#include "tests/support/shell.h"
#include "tests/support/table.h"

#include <stdio.h>
#include <unistd.h>

/* Stands in for the first calls that the program makes of CUDA. */
#define MOCKED "ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=./mock.so "
static void mock_runtime(const char *options) {
    write_file("mock.c",
               "#include <cuda_runtime_api.h>\n"
               "cudaError_t cudaDriverGetVersion(int *out) { *out = 11080; return cudaSuccess; }\n"
               "cudaError_t cudaGetDeviceCount(int *out) { *out = 1; return COUNTED; }\n"
               "cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *out, int index) {\n"
               "    *out = (struct cudaDeviceProp){\"Tesla K40\", .major = 3, .minor = 5};\n"
               "    return cudaSuccess;\n}\n");
    HOST(0, "cc -shared -fPIC -I$CUDA_INCLUDE %s mock.c -o mock.so", options);
}

TEST(an_old_driver_is_an_error_with_both_versions) {
    char toolkit[64];
    snprintf(toolkit, sizeof toolkit, "built with CUDA %d.%d, and the driver is for CUDA 11.8",
             CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    mock_runtime("-DCOUNTED=cudaErrorInsufficientDriver");
    HOST(2, "env -u CUDA_VISIBLE_DEVICES " MOCKED "gputune sweep gemm n=4 --db old.db");
    HAS(complained, toolkit);
    HAS(complained, "CUDA_VISIBLE_DEVICES=-1");
    assert_int_not_equal(access("old.db", F_OK), 0);
    HOST(0, "CUDA_VISIBLE_DEVICES=-1 " MOCKED "gputune sweep gemm n=4 batch=2 --db old.db");
    HAS(printed, "winner");
}

TEST(a_gpu_that_the_build_cannot_serve_is_an_error) {
    mock_runtime("-DCOUNTED=cudaSuccess");
    HOST(2, MOCKED "gputune sweep gemm n=4 --db k40.db");
    HAS(complained, "Tesla K40 has compute capability 3.5");
    HAS(complained, "build it again with CUDA_ARCH=35");
}

TEST(an_old_toolkit_is_refused_with_both_versions) {
    HOST(2, "mkdir -p old/bin && printf '#!/bin/sh\\necho Cuda tools, release 11.8, V11.8.89\\n' "
            ">old/bin/nvcc && chmod +x old/bin/nvcc && "
            "MAKEFLAGS= make -f \"$TEST_ROOT/harness/make/toolchain.mk\" CUDA_HOME=old");
    HAS(complained, "is of CUDA 11.8, and gputune needs 12.2 or later");
}

TEST(machine_code_serves_its_generation_and_ptx_the_later_ones) {
    static const struct {
        const char *built;
        int card;
        gpu_code code;
    } pairs[] = {
        {"80 90", 75, NO_CODE},      {"80 90", 80, MACHINE_CODE}, {"80 90", 89, MACHINE_CODE},
        {"80 90", 90, MACHINE_CODE}, {"80 90", 120, PTX_ONLY},    {"86", 80, NO_CODE},
        {"75 90", 86, NO_CODE},      {"90 75", 86, PTX_ONLY},     {"90a", 90, MACHINE_CODE},
        {"90a", 100, NO_CODE},       {"100a", 103, NO_CODE},      {"100f 80", 103, MACHINE_CODE},
        {"100f", 120, NO_CODE}};
    for (size_t i = 0; i < COUNT(pairs); i++)
        REQUIRE(architectures_code_for(pairs[i].built, pairs[i].card) == pairs[i].code, "%s on %d",
                pairs[i].built, pairs[i].card);
}

TEST(compiling_ptx_is_no_part_of_a_candidates_time_out) {
    const environment later = {.has_gpu = true, .limits.capability = 990},
                      built = {.has_gpu = true,
                               .limits.capability = (int)strtol(built_architectures, NULL, 10)};
    const gt_variant ours = {.kind = GT_CUSTOM}, on_cpu = {.kind = GT_CPU},
                     from_config = {.kind = GT_CUSTOM, .flags = FROM_CONFIG};
    const bool has_ptx = architectures_code_for(built_architectures, 990) == PTX_ONLY;
    for (request_kind kind = ASK_CREATE; kind <= ASK_DROP; kind++) {
        assert_int_equal(time_to_compile(&later, &ours, kind) >= 60, has_ptx && kind < ASK_SAMPLE);
        NEAR(time_to_compile(&built, &ours, kind) + time_to_compile(&later, &on_cpu, kind) +
                 time_to_compile(&later, &from_config, kind),
             0, 0);
    }
}

static gt_table *table;

static gt_status load_default(const char *device, int capability) {
    environment machine = {.has_gpu = capability > 0, .limits.capability = capability};
    snprintf(machine.device, sizeof machine.device, "%s", device);
    gt_table_free(table);
    table = NULL;
    return table_load_for(builtins(), NULL, &machine, &table, &why);
}

/* The key of the entry that serves a case, or "". */
static const char *entry_for(const char *words) {
    gt_case *spec = NULL;
    gt_pick pick = {0};
    OK(gt_case_parse(builtins(), words, &spec, &why));
    const int count = gt_table_lookup(table, spec, NULL, &pick, 1);
    gt_case_free(spec);
    return count ? pick.entry : "";
}

TEST(a_gpu_with_no_table_borrows_the_nearest_and_says_so) {
    static const struct {
        const char *card;
        int capability;
        const char *lender;
    } cards[] = {{"NVIDIA H100 PCIe", 90, "NVIDIA H100 80GB HBM3"},
                 {"NVIDIA H100 80GB HBM3 MIG 1g.10gb", 90, "NVIDIA H100 80GB HBM3"},
                 {"NVIDIA GeForce RTX 4090", 89, "NVIDIA H100 80GB HBM3"},
                 {"NVIDIA GH200 480GB", 90, "NVIDIA H200"},
                 {"NVIDIA B200", 100, "NVIDIA H200"}};
    for (size_t i = 0; i < COUNT(cards); i++) {
        REFUSED(load_default(cards[i].card, cards[i].capability), GT_MISMATCH,
                "is borrowed; `gputune tune` makes its own");
        assert_string_equal(gt_table_device(table), cards[i].lender);
        HAS(gt_table_notice(table), cards[i].card);
        HAS(entry_for("inverse n=16 batch=128"), "inverse n=16");
        const gt_status status = load_default(cards[i].lender, 90);
        assert_true(status == GT_OK || status == GT_MISMATCH);
        assert_string_equal(gt_table_notice(table), "");
    }
    OK(load_default("A CPU", 0));
    assert_string_equal(entry_for("inverse n=16 batch=128"), "");
}

TEST(a_cards_own_table_comes_first_for_the_operations_that_it_has) {
    char path[PATH_MAX];
    assert_int_equal(setenv("GPUTUNE_CACHE", "mine", 1), 0);
    assert_true(own_table_path("A/../card 9", path));
    assert_string_equal(path, "mine/tables/A-..-card-9.json");
    HOST(0, "mkdir -p mine/tables");
    write_table(path,
                ENTRY("gemm", "my gemm", "'n': 200", "", CHOICE("cublas-strided", "", 1), ""));
    REFUSED(load_default("A/../card 9", 89), GT_MISMATCH, path);
    assert_string_equal(gt_table_notice(table), "");
    assert_string_equal(entry_for("gemm n=16 batch=128"), "my gemm");
    HAS(entry_for("inverse n=16 batch=128"), "inverse n=16");
    REFUSED(load_default("Another card", 89), GT_MISMATCH, "borrowed");

    write_file(path, "{\"format\": ");
    REFUSED(load_default("A/../card 9", 89), GT_MISMATCH, "passed over: mine/tables/A-..-card-9");
    HAS(entry_for("gemm n=16 batch=1024"), "gemm n=16 batch=1024");
}

/* The candidate that the loaded table picks for a symmetric matrix that is not dominant. */
static const char *pick_for_stiffness(const char *words) {
    static const struct {
        const char *name;
        double value;
    } known[] = {{"rows", 2003},         {"nonzeros_per_row", 42}, {"symmetric", 1},
                 {"bandwidth", 1250},    {"dominant", 0},          {"looks_definite", 1},
                 {"diagonal_decades", 8}};
    gt_metrics features = {0};
    for (size_t i = 0; i < COUNT(known); i++)
        gt_metrics_set(&features, known[i].name, known[i].value);
    gt_case *spec = NULL;
    gt_pick pick = {0};
    OK(gt_case_parse(builtins(), words, &spec, &why));
    assert_int_equal(gt_table_lookup(table, spec, &features, &pick, 1), 1);
    gt_case_free(spec);
    return pick.candidate.variant->name;
}

TEST(a_stiffness_matrix_that_is_reused_is_factored_even_after_tuning) {
    char path[PATH_MAX];
    assert_int_equal(setenv("GPUTUNE_CACHE", "grids", 1), 0);
    REFUSED(load_default("A card", 89), GT_MISMATCH, "borrowed");
    assert_string_equal(pick_for_stiffness("solve reuse=300"), "multifrontal-device");
    assert_true(own_table_path("A card", path));
    HOST(0,
         "mkdir -p grids/tables && grep -v '=#' $TEST_ROOT/results/h100.json | sed -z 's/,\\n  "
         "]/]/' >%s",
         path);
    REFUSED(load_default("A card", 89), GT_MISMATCH, path);
    assert_string_equal(gt_table_notice(table), "");
    assert_string_equal(pick_for_stiffness("solve reuse=300"), "multifrontal-device");
}

TEST(tune_makes_the_table_that_is_then_found) {
    assert_int_equal(setenv("GPUTUNE_CACHE", "tuned", 1), 0);
    HOST(2, "gputune tune gem");
    HAS(complained, "did you mean 'gemm'");
    HOST(0, "gputune tune expm --budget 2s");
    HAS(complained, "now use this table");
    char cpu[256];
    snprintf(cpu, sizeof cpu, "%s",
             query("tuned/tables/results.db", "SELECT DISTINCT device FROM results"));
    SELECTS("expm", "tuned/tables/results.db", "SELECT DISTINCT op FROM results");
    const gt_status status = load_default(cpu, 0);
    assert_true(status == GT_OK || status == GT_MISMATCH);
    assert_string_equal(gt_table_device(table), cpu);
    HAS(entry_for("expm matrix=dense n=16 data=host"), "expm ");
}

#define LOADED(call) assert_int_equal(driver_loader.call, cudaSuccess)

/* Builds with CUDA 12.2 to 12.7 load every run-time kernel this way. */
TEST(the_driver_loads_and_launches_a_kernel) {
    need_gpu();
    device_limits device;
    void *cubin = NULL, *factor = NULL;
    loaded_code code = NULL;
    gt_kernel kernel = NULL, absent = NULL;
    gt_kernel_needs needs;
    size_t bytes = 0;
    int blocks = 0, *out = NULL;
    OK(device_limits_read(&device, &why));
    OK(gt_compile(NULL,
                  "__constant__ int factor;\n"
                  "extern \"C\" __global__ void __launch_bounds__(64) k(int *out) {\n"
                  "    extern __shared__ int shared[];\n"
                  "    shared[14000 + threadIdx.x] = threadIdx.x * factor;\n"
                  "    __syncthreads();\n    *out = shared[14021];\n}\n",
                  device.capability, &cubin, &why));
    LOADED(load(cubin, &code));
    LOADED(find_kernel(code, "k", &kernel));
    assert_int_equal(driver_loader.find_kernel(code, "absent", &absent), cudaErrorSymbolNotFound);
    LOADED(needs(kernel, &needs));
    assert_int_equal(needs.most_threads, 64);
    LOADED(allow_shared(kernel, 60000));
    LOADED(resident_blocks(kernel, 64, 60000, &blocks));
    assert_in_range(blocks, 1, 4);
    LOADED(find_variable(code, "factor", &factor, &bytes));
    assert_int_equal(bytes, sizeof(int));
    assert_int_equal(cudaMemcpy(factor, &(int){2}, bytes, cudaMemcpyDefault), cudaSuccess);
    assert_int_equal(cudaMallocHost((void **)&out, sizeof *out), cudaSuccess);
    LOADED(launch(kernel, (dim3){1, 1, 1}, (dim3){64, 1, 1}, (void *[]){&out}, 60000, NULL));
    assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
    assert_int_equal(*out, 42);
    LOADED(unload(code));
    assert_int_equal(cudaFreeHost(out), cudaSuccess);
    free(cubin);
}

RUN_TESTS(CASE(compiling_ptx_is_no_part_of_a_candidates_time_out),
          CASE(a_stiffness_matrix_that_is_reused_is_factored_even_after_tuning),
          CASE(an_old_driver_is_an_error_with_both_versions),
          CASE(a_gpu_that_the_build_cannot_serve_is_an_error),
          CASE(an_old_toolkit_is_refused_with_both_versions),
          CASE(machine_code_serves_its_generation_and_ptx_the_later_ones),
          CASE(a_gpu_with_no_table_borrows_the_nearest_and_says_so),
          CASE(a_cards_own_table_comes_first_for_the_operations_that_it_has),
          CASE(tune_makes_the_table_that_is_then_found),
          CASE(the_driver_loads_and_launches_a_kernel))
