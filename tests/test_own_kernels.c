/* What only a config's kernels on a GPU show: resources, constants, streams and launches with
 * calls. */
#include "tests/support/own.h"

TEST(a_launch_past_the_devices_limits_is_declined_with_the_figure) {
    need_gpu();
    write_file("k.cu",
               "__global__ void scale(int n, float alpha, const float *x, float *y) {\n"
               "    __shared__ float room[SHARED];\n    float held[HELD];\n"
               "#pragma unroll\n    for (int i = 0; i < HELD; i++) held[i] = ((const volatile "
               "float *)x)[i % n];\n"
               "    room[threadIdx.x % SHARED] = 0;\n    __syncthreads();\n"
               "#pragma unroll\n    for (int i = 0; i < HELD; i++) if (n < 0) ((volatile float "
               "*)y)[i] = held[i];\n"
               "    if (threadIdx.x < n) y[threadIdx.x] = alpha * x[threadIdx.x] + room[0];\n}\n");
    write_scale("[variant mine]\nsource = k.cu\nparam.THREADS = 128, 1024, 2048\nparam.HELD = 1, "
                "150, 400\nparam.SHARED = 4, 20000\nparam.MORE = 100000, 1000000\n"
                "launch = scale<<<1, THREADS, MORE>>>(n, alpha, x, y)\n");
    GPU(0, FRESH_OWN
        " --variants "
        "mine:THREADS=2048:HELD=1:SHARED=4:MORE=100000,mine:THREADS=1024:HELD=150:SHARED=4:MORE="
        "100000,"
        "mine:THREADS=128:HELD=1:SHARED=20000:MORE=100000,mine:THREADS=128:HELD=400:SHARED=4");
    SELECTS("declined|4 ok|1", "own.db", "SELECT status, count(*) FROM results GROUP BY 1");
    HAS(printed, "it needs 2048 threads in x, and CUDA allows 1 to 1024");
    HAS(printed, "it needs 1024 threads in a block, and scale allows ");
    HAS(printed, "it needs 80000 bytes of static shared memory, and CUDA allows 49152");
    HAS(printed, "it needs 1000000 bytes of shared memory");
    HAS(printed, "  -DTHREADS=128 -DHELD=400 -DSHARED=4 -DMORE=100000\n  scale<<<1, 128, "
                 "100000>>>\n  255 registers, 100016 bytes of shared memory, ");
    SELECTS("1", "own.db", "SELECT value > 0 FROM metrics WHERE name = 'spill_bytes'");
}

TEST(launches_and_calls_share_a_source_and_run_in_order) {
    need_gpu();
    write_file("k.cu", "__constant__ float seen[100];\n"
                       "__global__ void copy(float *t) { t[threadIdx.x] = seen[threadIdx.x]; }\n"
                       "__global__ void times(float alpha, const float *t, float *y) { "
                       "y[threadIdx.x] = alpha * t[threadIdx.x]; }\n"
                       "void on_default(int n, float alpha, const float *t, float *y) { times<<<1, "
                       "n>>>(alpha, t, y); }\n");
    write_scale("[variant mine]\nsource = k.cu\nconstant.seen = x\nscratch.t = f32[n]\nlaunch = "
                "copy<<<1, n>>>(t)\ncall = on_default(n, alpha, t, y)\n"
                "[sizes]\nn = 100, 101\n");
    GPU(0, FRESH_OWN);
    SELECTS("ok|NULL declined|NULL", "own.db",
            "SELECT status, cause FROM results WHERE variant = 'mine' ORDER BY case_key");
    HAS(printed, "x has 404 bytes, and seen holds 400");
}

/* The first candidate passes on the host, so the others are checked on the device. */
TEST(large_outputs_of_each_type_are_checked_on_the_device_as_on_the_host) {
    need_gpu();
    write_file("k.cu", "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n"
                       "template <class T> __device__ void put(T *y, double v) { *y = (T)v; }\n"
                       "__device__ void put(float2 *y, double v) { *y = {0, (float)v}; }\n"
                       "__device__ void put(double2 *y, double v) { *y = {0, v}; }\n"
                       "template <class T> __global__ void fill(double last, T *y, int *count) {\n"
                       "    const int i = blockIdx.x * 256 + threadIdx.x;\n"
                       "    if (i < 262143 || last > 0) put(y + i, i < 262143 ? 1 : last);\n    "
                       "*count = last == 1.125;\n}\n");
    write_file("own.ini", "[operation o]\naxis.T = f16, bf16, f32, f64, c64, c128\noutput.y = "
                          "T[262144]\noutput.count = i32[1]\ntolerance.y = 0.2\nreference = v\n"
                          "[variant v]\nsource = k.cu\nparam.LAST = 1, 1.25, 1.5, 0, 1.125\nlaunch "
                          "= fill<T><<<1024, 256>>>(LAST, y, count)\n"
                          "[all]\nT = f16, bf16, f32, f64, c64, c128\n");
    GPU(0, FRESH_OWN);
    SELECTS("LAST=0|wrong|6 LAST=1|ok|6 LAST=1.125|wrong|6 LAST=1.25|ok|6 LAST=1.5|wrong|6",
            "own.db", "SELECT params, status, count(*) FROM results GROUP BY 1, 2");
    SELECTS("0.125|0.2", "own.db",
            "SELECT DISTINCT error, tolerance FROM results WHERE params = 'LAST=1.25'");
    HAS(printed, "y[262143] is 1.5, and should be 1;");
}

TEST(the_config_that_new_writes_for_a_plain_kernel_runs) {
    need_gpu();
    write_file("twice.cu", "__global__ void twice(const float *x, float *y, int n) {\n"
                           "    const int i = blockIdx.x * BLOCK_SIZE + threadIdx.x;\n    if (i < "
                           "n) y[i] = 2 * x[i];\n}\n");
    GPU(0, "gputune new twice.cu && gputune sweep twice.ini --db twice.db");
    SELECTS("ok|5", "twice.db", "SELECT status, count(*) FROM results GROUP BY 1");
}

RUN_TESTS(CASE(a_launch_past_the_devices_limits_is_declined_with_the_figure),
          CASE(launches_and_calls_share_a_source_and_run_in_order),
          CASE(large_outputs_of_each_type_are_checked_on_the_device_as_on_the_host),
          CASE(the_config_that_new_writes_for_a_plain_kernel_runs))
