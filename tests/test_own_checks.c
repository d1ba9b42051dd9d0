/* No wrong answer passes the check of an operation from a config. */
#include "tests/support/npy.h"
#include "tests/support/own.h"

#define FAULTS "right, off, nan, skips, idle, past, before, scratch, vandal, crash, status"

/* The same text is a C function and a kernel. */
static const char faulty[] =
    "enum { right, off, nan_, skips, idle, past, before, scratch, vandal, crash, status };\n"
    "#define nan nan_\n"
    "#ifdef __CUDACC__\n__global__ void\n#else\nint\n#endif\n"
    "scale(int n, float alpha, float *x, float *y, float *t) {\n"
    "    for (int i = 0; i < n && FAULT != idle; i++)\n"
    "        if (FAULT != skips || i != 41) y[i] = t[i] = alpha * x[i];\n"
    "    if (FAULT == off) y[7] += 0.001F, y[9] = 50;\n"
    "    if (FAULT == nan) y[3] = t[0] * 0 / (t[0] * 0);\n"
    "    if (FAULT == past) y[n] = 0;\n    if (FAULT == before) y[-1] = 0;\n"
    "    if (FAULT == scratch) t[n] = 0;\n    if (FAULT == vandal) x[5] = 9;\n"
    "#ifndef __CUDACC__\n    if (FAULT == crash) __builtin_trap();\n#endif\n"
    "    if (FAULT == crash) *(volatile float *)8 = 0;\n"
    "#ifndef __CUDACC__\n    return FAULT == status ? 5 : 0;\n#endif\n}\n";

static void ends_as(const char *params, const char *status, const char *reason) {
    SELECTS(status, "own.db", "SELECT status FROM results WHERE params = '%s'", params);
    const char *found = query("own.db", "SELECT reason FROM results WHERE params = '%s'", params);
    if (reason) HAS(found, reason);
}

ON_BOTH(each_fault_is_caught_and_named) {
    write_file(on_gpu ? "f.cu" : "f.c", faulty);
    write_scale("[variant mine]\nsource = f.c\nparam.FAULT = " FAULTS
                "\nscratch.t = f32[n]\ncall = scale(n, alpha, x, y, t)\n");
    if (on_gpu) edit_file("own.ini", "f.c\n", "f.cu\n");
    if (on_gpu)
        edit_file("own.ini", "call = scale(n, alpha, x, y, t)",
                  "launch = scale<<<1, 1>>>(n, alpha, x, y, t)");
    EITHER(0, FRESH_OWN);
    ends_as("FAULT=right", "ok", NULL);
    ends_as("FAULT=off", "wrong", "y[7] is ");
    ends_as("FAULT=off", "wrong", "; 2 of 100 elements miss the tolerance of 0.0001");
    ends_as("FAULT=nan", "wrong", "y[3] is nan, and should be ");
    ends_as("FAULT=skips", "wrong", "y[41] is nan (it was never written)");
    ends_as("FAULT=past", "wrong", "past the end of y");
    ends_as("FAULT=before", "wrong", "before the start of y");
    ends_as("FAULT=scratch", "wrong", "past the end of t");
    ends_as("FAULT=vandal", "wrong", "changed its read-only input x");
    ends_as("FAULT=crash", "crashed", on_gpu ? "illegal memory access" : "died of signal");
    if (!on_gpu) ends_as("FAULT=status", "failed", "scale returned 5");
    EITHER(0, "rm -f zero.db; gputune sweep scale alpha=0 --plugin own.ini --variants "
              "mine:FAULT=idle,mine:FAULT=right --db zero.db");
    SELECTS("FAULT=idle|wrong FAULT=right|ok", "zero.db",
            "SELECT params, status FROM results ORDER BY 1");
}

ON_BOTH(computing_in_place_past_the_end_is_caught) {
    write_file(on_gpu ? "p.cu" : "p.c",
               "#ifdef __CUDACC__\n__global__\n#endif\nvoid twice(int n, T *u) { for (int i = 0; i "
               "< n + MORE; i++) u[i] *= 2; }\n");
    write_file("own.ini",
               "[operation o]\naxis.T = f32, f64\ninout.u = T[9]\n[variant v]\nsource = "
               "p.c\ndefine = T\nparam.MORE = 0, 1\ncall = twice(9, u)\n[both]\nT = f32, f64\n");
    if (on_gpu) edit_file("own.ini", "p.c\n", "p.cu\n");
    if (on_gpu) edit_file("own.ini", "call = twice", "launch = twice<<<1, 1>>>");
    EITHER(0, FRESH_OWN);
    SELECTS("MORE=0|ok|2 MORE=1|wrong|2", "own.db",
            "SELECT params, status, count(*) FROM results GROUP BY 1, 2");
}

TEST(fast_math_in_one_variant_does_not_blunt_the_check_of_another) {
    write_file("z.c", "void scale(int n, float alpha, const float *x, float *y) { for (int i = 0; "
                      "i < n; i++) y[i] = 0; }\n");
    write_scale("[variant fast]\nsource = plain.c\noptions = -ffast-math\ncall = scale(n, alpha, "
                "x, y)\n[variant zero]\nsource = z.c\ncall = scale(n, alpha, x, y)\n");
    edit_file("own.ini", "x = f32[n]", "x = f32[n] uniform(1e-40, 1e-39)");
    HOST(0, FRESH_OWN);
    has_outcome("own.db", "zero", "wrong", "y[0] is 0");
}

TEST(an_integer_that_was_never_written_is_wrong_even_if_it_looks_right) {
    write_file("i.c",
               "void f(long *y) { if (MODE) y[0] = -1; y[1] = (1L << 60) + (MODE == 2); }\n");
    write_file("own.ini", "[operation o]\noutput.y = i64[2]\n[variant v]\nsource = i.c\nparam.MODE "
                          "= 1, 0, 2\ncall = f(y)\n");
    HOST(0, FRESH_OWN);
    ends_as("MODE=1", "ok",
            "no reference is named, so the answers were only compared with that of v:MODE=1");
    ends_as("MODE=0", "wrong", "never written");
    ends_as("MODE=2", "wrong", "y[1] is 1152921504606846977, and should be 1152921504606846976");
}

TEST(a_reference_that_leaves_its_output_undefined_judges_nothing) {
    write_file("h.c", "void count(int n, const int *x, int *bins) {\n    if (CLEARS) bins[0] = "
                      "bins[1] = 0;\n    for (int i = 0; i < n; i++) bins[x[i]]++;\n}\n");
    write_file("own.ini",
               "[operation o]\ninput.x = i32[50] integers(0, 2)\noutput.bins = i32[2]\n"
               "[variant v]\nsource = h.c\nparam.CLEARS = 0, 1\ncall = count(50, x, bins)\n");
    HOST(1, FRESH_OWN);
    ends_as("CLEARS=0", "wrong", "needs `zeros`");
    ends_as("CLEARS=1", "failed", "cannot be checked");
    HOST(1, "gputune run o --plugin own.ini -o bins.npy");
    edit_file("own.ini", "i32[2]", "i32[2] zeros");
    HOST(0, OWN);
    SELECTS("ok ok", "own.db", "SELECT status FROM results");
}

/* The root mean square of (3, 4, 0, 0) is 2.5, so an error of 0.0065 in the 4 is just within 1e-3.
 */
TEST(the_tolerance_is_relative_to_the_element_and_the_root_mean_square) {
    WRITE_DOUBLES("x.npy", "2, 2", 1.5, 2, 0, 0);
    WRITE_DOUBLES("y.npy", "2, 2", 3, 4, 0, 0);
    write_file("t.c", "void f(long m, double x[][2], double (*y)[2]) {\n"
                      "    for (int i = 0; i < 2 * m; i++) y[i / 2][i % 2] = 2 * x[i / 2][i % 2] + "
                      "(i == AT) * OFF;\n}\n");
    write_file("own.ini", "[operation o]\naxis.m = 9\ninput.x = f64[m, 2]\noutput.y = f64[m, "
                          "2]\nexpect.y = y.npy\ntolerance.y = 1e-3\n"
                          "[variant v]\nsource = t.c\nparam.AT = 1, 2\nparam.OFF = 0.0066, 0.0064, "
                          "0.0024\ncall = f(m, x, y)\n[files]\nx = x.npy\n");
    HOST(0, FRESH_OWN);
    SELECTS("AT=1:OFF=0.0024 AT=1:OFF=0.0064 AT=2:OFF=0.0024", "own.db",
            "SELECT params FROM results WHERE status = 'ok' ORDER BY 1");
    ends_as("AT=2:OFF=0.0064", "wrong", "y[1, 0] is 0.0064000000000000003, and should be 0");
    LACKS(printed, "no reference");
}

TEST(a_reference_that_hangs_or_needs_a_gpu_is_reported) {
    write_scale("[variant k]\nsource = k.cu\nlaunch = k<<<1, 1>>>(y)\n");
    write_file("k.cu", "__global__ void k(float *y) {}\n");
    edit_file("own.ini", "reference = plain", "reference = k");
    HOST(0, FRESH_OWN);
    has_outcome("own.db", "plain", "skipped", "the reference, k: it needs a GPU");
    write_scale("");
    write_file("plain.c", "#include <unistd.h>\nvoid scale(int n, float alpha, const float *x, "
                          "float *y) { sleep(100); }\n");
    HOST(1, FRESH_OWN " --timeout 100ms");
    has_outcome("own.db", "plain", "failed", "running the reference: stopped after");
}

TEST(fills_give_what_they_name) {
    write_file(
        "s.cpp",
        "#include <algorithm>\n#include <complex>\n#include <cstdint>\n#include <set>\n"
        "void f(int n, const float *u, const double *g, const int64_t *k, const uint8_t *d, const "
        "short *p,\n"
        "       const std::complex<float> *o, const float *z, double *y) {\n"
        "    y[0] = *std::min_element(u, u + n), y[1] = *std::max_element(u, u + n), y[2] = y[3] = "
        "0;\n"
        "    for (int i = 0; i < n; i++) y[2] += g[i] / n, y[3] += (g[i] - 5) * (g[i] - 5) / n;\n"
        "    y[4] = *std::min_element(k, k + n), y[5] = *std::max_element(k, k + n), y[6] = "
        "*std::max_element(d, d + n);\n"
        "    y[7] = std::set<short>(p, p + n).size(), y[8] = *std::max_element(p, p + n), y[9] = "
        "std::is_sorted(p, p + n);\n"
        "    y[10] = o[n - 1].real() - o[n - 1].imag(), y[11] = z[n - 1];\n}\n");
    write_file("own.ini", "[operation o]\naxis.n = 20000\ninput.u = f32[n] uniform(2, 3)\ninput.g "
                          "= f64[n] normal(5, 2)\n"
                          "input.k = i64[n] integers(-3, n / 5000)\ninput.data = u8[n]\nfixed.p = "
                          "i16[n] permutation\ninput.o = c64[n] ones\n"
                          "input.z = f32[n] zeros\noutput.y = f64[12]\n[variant v]\nsource = "
                          "s.cpp\ncall = f(n, u, g, k, data, p, o, z, y)\n");
    HOST(0, "gputune run o --plugin own.ini -o y.npy");
    const double expected[] = {2, 3, 5, 4, -3, 3, 99, 20000, 19999, 0, 1, 0};
    double got[COUNT(expected)];
    read_tail("y.npy", got, sizeof got);
    for (size_t i = 0; i < COUNT(expected); i++)
        NEAR(got[i], expected[i], i == 2 || i == 3 ? 0.15 : 0.001);
}

RUN_TESTS(BOTH(each_fault_is_caught_and_named), BOTH(computing_in_place_past_the_end_is_caught),
          CASE(fast_math_in_one_variant_does_not_blunt_the_check_of_another),
          CASE(an_integer_that_was_never_written_is_wrong_even_if_it_looks_right),
          CASE(a_reference_that_leaves_its_output_undefined_judges_nothing),
          CASE(the_tolerance_is_relative_to_the_element_and_the_root_mean_square),
          CASE(a_reference_that_hangs_or_needs_a_gpu_is_reported), CASE(fills_give_what_they_name))
