/* Mistakes in a config get the file, the line and the likely fix. None needs a GPU. */
#include "harness/util/alloc.h"
#include "tests/support/own.h"

#define MINE "[variant mine]\nsource = plain.c\n" /* lines 11 and 12 */
#define CALL "call = scale(n, alpha, x, y)\n"
#define KERNEL "[variant mine]\nsource = k.cu\n"
#define LAUNCH "launch = scale<<<1, 128>>>"

static void is_refused(const char *command, const char *place, const char *words) {
    HOST(2, "%s", command);
    HAS(complained, place);
    HAS(complained, words);
}

TEST(a_mistake_in_a_variant_is_placed_and_explained) {
    static const char *const mistakes[][3] = {
        {MINE "parm.U = 1, 2\n" CALL, "own.ini:13", "did you mean 'param.U'"},
        {MINE "cal = scale(n, alpha, x, y)\n", "own.ini:13", "did you mean 'call'"},
        {"[varient mine]\nsource = plain.c\n", "own.ini:11", "did you mean [variant NAME]"},
        {MINE "kind = vender\n" CALL, "own.ini:13", "did you mean 'vendor'"},
        {MINE "source = plain.c\n" CALL, "own.ini:13", "already set on line 12"},
        {MINE, "own.ini:11", "runs nothing"},
        {"[variant mine]\n" CALL, "own.ini:11", "has no source"},
        {"[variant mine]\nsource = absent.c\n" CALL, "own.ini:12", "No such file"},
        {MINE "operation = gem\n" CALL, "own.ini:13", "did you mean 'gemm'"},
        {MINE "call = scale(n, alfa, x, y)\n", "own.ini:13", "did you mean 'alpha'"},
        {MINE "call = scale(n, alpha, x + 1, y)\n", "own.ini:13", "x is an array"},
        {MINE "call = scale(n, alpha, x, y\n", "own.ini:13", "FUNCTION(ARGUMENTS)"},
        {MINE "call = scael(n, alpha, x, y)\n", "own.ini:13", "declares no function named scael"},
        {MINE "call = scale(n, x, y)\n", "own.ini:13",
         "takes 4 arguments, and is given 3; its signature is scale(int, float, float const*, "
         "float*)"},
        {MINE "scratch.t = f64[n]\ncall = scale(n, alpha, t, y)\n", "own.ini:14",
         "argument 3, t, is an array of f64, where float* is declared"},
        {MINE "call = scale(x, alpha, x, y)\n", "own.ini:13", "where int is declared"},
        {MINE "call = scale(n, alpha, n, y)\n", "own.ini:13", "is a number, where a pointer"},
        {MINE "param.U = 1, 2\nlet.q = n / (U - 2)\ncall = scale(q, alpha, x, y)\n", "own.ini:14",
         "division by zero; rule that out with a `require`, or a `?:` (for mine:U=2)"},
        {MINE "param.U = 0, 2\nrequire = 4 % U == 0\n" CALL, "own.ini:14", "division by zero"},
        {MINE "param.U = 1, 2\nrequire = U > 1\nrequire = U < 2\n" CALL, "own.ini:15",
         "no valid candidate, since none meets 'U < 2' and the conditions above"},
        {MINE "param.UNROLL = 1, 2\n" CALL, "own.ini:13", "would race identical code"},
        {"[variant mine]\nsource = own.c\nparam.FIXED = 1, 2\n" CALL, "own.ini:13",
         "between #ifndef FIXED and #endif"},
        {"[variant mine]\nsource = own.c\nparam.CONSTANT = 1, 2\n" CALL, "own.ini:13",
         "remove the declaration"},
        {"[variant mine]\nsource = own.c\nparam.HIDDEN = 1, 2\n" CALL, "own.ini:11",
         "the source overrules HIDDEN"},
        {MINE "param.i = 1, 2\n" CALL, "own.ini:13", "declares a variable named i"},
        {MINE "param.ALPHA = 1, 2\n" CALL, "own.ini:13", "did you mean 'alpha'"},
        {MINE "param.n = 1, 2\n" CALL, "own.ini:13", "already defined, at own.ini:2"},
        {MINE "param.U = 1 2\n" CALL, "own.ini:13", "put commas"},
        {MINE "define = m\n" CALL, "own.ini:13", "unknown name 'm'"},
        {MINE "require = sm_count > 1\n" CALL, "own.ini:13", "only to a variant on the GPU"},
        {MINE "prepare.call = scale(n, alpha, x, y)\n" CALL, "own.ini:13", "declare x as fixed.x"},
        {MINE LAUNCH "(n, alpha, x, y)\n", "own.ini:13", "needs a .cu source"},
        {KERNEL "launch = scale<<<1>>>(n, x, y)\n", "own.ini:13", "KERNEL<<<GRID, BLOCK>>>"},
        {KERNEL "launch = scale<<<n / 3.0, 128>>>(n, x, y)\n", "own.ini:13", "use ceil_div"},
        {KERNEL "constant.table = y\n" LAUNCH "(n, x, y)\n", "own.ini:13", "unknown input 'y'"},
    };
    write_file("k.cu", "__global__ void scale(int n, const float *x, float *y) {}\n");
    write_file("own.c",
               "#define FIXED 4\nconst int CONSTANT = 4;\n#if 1\n#undef HIDDEN\n#define HIDDEN "
               "4\n#endif\nvoid scale(int m, float a, const float *u, float *v) {}\n");
    for (size_t i = 0; i < COUNT(mistakes); i++) {
        write_scale(mistakes[i][0]);
        is_refused(OWN, mistakes[i][1], mistakes[i][2]);
    }
    HOST(1, "test -e own.db");
}

TEST(a_mistake_in_an_operation_is_placed_and_explained) {
    static const char *const mistakes[][4] = {
        {"input.x", "imput.x", "own.ini:4", "did you mean 'input.x'"},
        {"x = f32[n]", "x = float[n]", "own.ini:4", "did you mean 'f32'"},
        {"x = f32[n]", "x = f32[m]", "own.ini:4", "unknown name 'm'"},
        {"x = f32[n]", "x = f32", "own.ini:4", "TYPE[SHAPE]"},
        {"x = f32[n]", "x = f32[n - 100]", "own.ini:4", "is 0, and must be at least 1"},
        {"x = f32[n]", "x = f32[n << 50, n << 50]", "own.ini:4", "overflows"},
        {"x = f32[n]", "x = f32[n] unifrom(0, 1)", "own.ini:4", "did you mean 'uniform'"},
        {"x = f32[n]", "x = f32[n] uniform(1, 0)", "own.ini:4", "empty range"},
        {"x = f32[n]", "x = i8[n] integers(0, 256)", "own.ini:4", "fit in i8"},
        {"y = f32[n]", "y = f32[n] ones", "own.ini:5", "inout.y"},
        {"output.y", "input.y", "own.ini:1", "has no output"},
        {"n = 100", "n = 100, 200", "own.ini:2", "add a section"},
        {"n = 100", "n = 2^20", "own.ini:2", "1 << 20"},
        {"n = 100", "n = 1M", "own.ini:2", "1 << 20"},
        {"alpha = 2.0", "alpha = n", "own.ini:3", "write let.alpha = n"},
        {"reference = plain", "tolerance = 1", "own.ini:6", "as in tolerance.NAME"},
        {"variant plain", "varient plain", "own.ini:7", "did you mean [variant NAME]"},
        {"axis.alpha", "axis.cache", "own.ini:3", "choose another name"},
        {"axis.alpha", "axis.m = 1,000\naxis.alpha", "own.ini:3", "no comma in it"},
        {"reference = plain", "reference = plian", "own.ini:6", "did you mean 'plain'"},
        {"reference = plain", "tolerance.x = 1", "own.ini:6", "unknown output 'x'"},
        {"reference = plain", "tolerance.y = nan", "own.ini:6", "no tolerance"},
        {"operation scale", "operation gemm", "own.ini:1", "'operation = gemm'"},
    };
    for (size_t i = 0; i < COUNT(mistakes); i++) {
        write_scale("");
        edit_file("own.ini", mistakes[i][0], mistakes[i][1]);
        is_refused(OWN, mistakes[i][2], mistakes[i][3]);
    }
}

TEST(a_dry_run_compiles_a_launch_and_checks_its_arguments_with_no_gpu) {
    write_file("k.cu",
               "#include <cstdint>\n#include <cuda_fp16.h>\nnamespace in { enum class mode { a };\n"
               "template <class T, int N> __global__ void scale(uint32_t n, mode, const T "
               "*__restrict__ x, float4 *y) {} }\n");
    write_scale(KERNEL "param.N = 1, 2\nlaunch = in::scale<f32, N><<<1, 128>>>(n, 0, x, y)\n");
    HOST(0, OWN " --dry-run");
    HAS(complained, "mine:N=1 compiles with NVRTC, and its arguments fit");
    edit_file("own.ini", "<f32,", "<f16,");
    is_refused(OWN " --dry-run", "own.ini:14",
               "in::scale<__half, 1>(unsigned int, int, __half const*, float4*)");
    edit_file("own.ini", "(n, 0, x, y)", "(n, x, y)");
    is_refused(OWN " --dry-run", "own.ini:14", "takes 4 arguments, and is given 3");
    edit_file("own.ini", "in::scale<", "in::scael<");
    is_refused(OWN " --dry-run", "own.ini(14): error", "scael");
    edit_file("own.ini", "<f16, N>", "<f16, 1>");
    is_refused(OWN, "own.ini:13", "pass it, as in function<N>");
}

TEST(a_dry_run_checks_constants_and_tells_of_a_variant_that_declines) {
    write_file("k.cu", "__constant__ double table[10][10];\ntemplate <class T> __global__ void "
                       "scale(T *y) { y[0] = table[1][1]; }\n");
    write_scale(KERNEL "constant.table = x\nlaunch = scale<f32><<<1, 128>>>(y)\n");
    is_refused(OWN " --dry-run", "own.ini:13",
               "x is an array of f32, and table is declared with double");
    write_scale(KERNEL LAUNCH "(y)\n");
    is_refused(OWN " --dry-run", "own.ini:11", "as in kernel<f32, BLOCK>");
    edit_file("own.ini", "128>>>", "2048>>>");
    HOST(0, OWN " --dry-run");
    HAS(complained, "mine declines scale n=100 alpha=2: it needs 2048 threads");
}

TEST(a_source_with_host_code_is_compiled_by_nvcc) {
    write_file("k.cu", "#include <vector>\n__global__ void scale(float *y) { y[0] = T; }\n"
                       "int main() { std::vector<float> v; scale<<<1, 1>>>(v.data()); }\n");
    write_scale(KERNEL "param.T = 1, 2\n" LAUNCH "(y)\n");
    HOST(0, OWN " --dry-run");
    HAS(complained, "mine:T=1 compiles with nvcc, and its arguments fit");
}

TEST(an_error_that_all_candidates_share_is_shown_once_and_ends_the_sweep) {
    write_file("bad.c",
               "#include <math.h>\nvoid scale(int n, float alpha, const float *x, float *y) {\n"
               "    y[0] = U * first_unknown;\n    y[1] = second_unknown;\n}\n");
    write_scale("[variant mine]\nsource = bad.c\nparam.U = 1..4\n" CALL);
    is_refused(FRESH_OWN, "own.ini:11: mine does not compile, whatever its parameters are",
               "bad.c:4:");
    assert_null(strstr(strstr(complained, "bad.c:3:16: error") + 1, "bad.c:3:16: error"));
    HOST(1, "test -e own.db");

    write_file("bad.c", "#include \"plain.c\"\n_Static_assert(U == 3 && V == 1, \"too few\");\n");
    edit_file("own.ini", "param.U = 1..4\n", "param.U = 1..4\nparam.V = 1..3\n");
    HOST(0, OWN);
    SELECTS("failed|11 ok|1", "own.db",
            "SELECT status, count(*) FROM results WHERE variant = 'mine' GROUP BY 1");
}

TEST(a_config_past_its_limits_is_refused) {
    char *lets = xstrdup(MINE CALL "let.a0 = n\n");
    for (int i = 0; i < 40; i++) xappend(&lets, "let.a%d = a%d + a%d\n", i + 1, i, i);
    write_scale(lets);
    free(lets);
    is_refused(OWN, "own.ini:26", "up to 4096 operations");
    is_refused("yes '# a comment' | head -c 50000000 >big.ini; gputune list --plugin big.ini",
               "big.ini:", "up to 4 MiB");
    write_scale(MINE);
    is_refused("yes 'require = n' | head -600 >>own.ini; " OWN, "own.ini:524", "up to 512 keys");
}

TEST(nothing_passes_through_a_shell) {
    write_scale(MINE CALL "options = -DX=$(touch${IFS}made) \"-DY=`touch made`\"\n");
    HOST(0, FRESH_OWN);
    write_file("k.cu", "void scale(float *y) {}\n");
    write_scale(KERNEL "call = scale(y)\noptions = -DX=$(touch${IFS}made)\n");
    is_refused(OWN " --dry-run", "gputune: ", "nvcc would give the $");
    HOST(1, "test -e made");
}

TEST(new_writes_a_config_that_fits_the_kernel) {
    write_file(
        "blur.cu",
        "// __global__ void old(int n);\n#ifndef ITEMS\n#define ITEMS 2\n#endif\n#define OWN 3\n"
        "__global__ void other() {}\nnamespace image {\ntemplate <typename T, int BLOCK>\n"
        "__global__ void __launch_bounds__(BLOCK) blur(size_t n, float gain, const T *__restrict__ "
        "data,\n"
        "    T *sum /* so far */, unsigned char out[]) {\n"
        "    sum[0] += gain * data[OWN * ITEMS];\n    out[0] = 1;\n}\n}\n");
    HOST(0, "gputune new blur.cu");
    const char *written = read_file("blur.ini");
    static const char *const lines[] = {
        "axis.n = ",
        "axis.gain = 1.0",
        "axis.T = f32",
        "input.data_ = T[n]",
        "inout.sum = T[n]",
        "output.out = u8[n]",
        "param.ITEMS = ",
        "param.BLOCK = 64..1024:x2",
        "launch = image::blur<T, BLOCK><<<ceil_div(n, BLOCK), BLOCK>>>(n, gain, data_, sum, out)",
        "kernel other"};
    for (size_t i = 0; i < COUNT(lines); i++) HAS(written, lines[i]);
    LACKS(written, "OWN");
    HOST(0, "gputune sweep blur.ini --dry-run");
    HAS(complained, "its arguments fit");
    write_file(
        "old.cu",
        "#define BLOCK_SIZE 192\nenum { A, B };\n__global__ void old(float *out, float *in, int n) "
        "{\n    out[blockIdx.x * BLOCK_SIZE] = in[B];\n}\nint main() { return EOF; }\n");
    HOST(0, "gputune new old.cu && grep -v '^#' old.ini");
    HAS(printed, "output.out = f32[n]\ninput.in = f32[n]");
    HAS(printed, "let.THREADS_IN_A_BLOCK = 192");
    LACKS(printed, "param.");
    is_refused("gputune new blur.cu", "blur.ini", "already exists");
    is_refused("echo >none.cu; gputune new none.cu", "none.cu", "no __global__");
}

RUN_TESTS(CASE(a_mistake_in_a_variant_is_placed_and_explained),
          CASE(a_mistake_in_an_operation_is_placed_and_explained),
          CASE(a_dry_run_compiles_a_launch_and_checks_its_arguments_with_no_gpu),
          CASE(a_dry_run_checks_constants_and_tells_of_a_variant_that_declines),
          CASE(a_source_with_host_code_is_compiled_by_nvcc),
          CASE(an_error_that_all_candidates_share_is_shown_once_and_ends_the_sweep),
          CASE(a_config_past_its_limits_is_refused), CASE(nothing_passes_through_a_shell),
          CASE(new_writes_a_config_that_fits_the_kernel))
