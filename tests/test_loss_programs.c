/* The programs that are made of a user's loss: their derivatives, and their kernels with no GPU. */
#include "kernels/fit/status.h"
#include "tests/support/fixture.h"
#include "variants/fit/own/source.h"

#include "kernels/fit/own/interface.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <limits.h>

static const char *in_project(const char *name) {
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", getenv("TEST_ROOT"), name);
    return path;
}

/* Gives a function of a program that has more text before and after it. */
static void *compile_with(gt_source source, const char *before, const char *after,
                          const char *name) {
    char *text = NULL;
    void *library = NULL;
    assert_true(asprintf(&text, "%s\n%s\n%s\n", before, source.text, after) > 0);
    free((char *)source.text);
    source.text = text;
    source.options = (const char *const[]){"-std=gnu++17", "-O1", NULL};
    OK(gt_compile_for_host(&source, &library, &why));
    free(text);
    assert_non_null(dlsym(library, name));
    return dlsym(library, name);
}

/* Of a and b, and smooth near (0.3, 1.7). */
#define FORMULAS                                                                                   \
    "exp(a * b), expm1(a * b), log(a * b), log1p(a / b), log2(a + b), log10(a * b), sqrt(a * b),"  \
    "cbrt(a - b), sin(a * b), cos(a * b), tan(a * b), asin(a * b), acos(a * b), atan(b / a),"      \
    "sinh(a * b), cosh(a * b), tanh(a * b), asinh(a - b), atanh(a * b), erf(a * b), erfc(a * b),"  \
    "lgamma(a * b), lgamma(20 * b + a), lgamma(a - b), tgamma(a + b), fabs(a * a - b), abs(a * "   \
    "b),"                                                                                          \
    "hypot(a, b), fmin(a * b, b), fmax(a * b, b * b), pow(a, b), pow(2, a * b), pow(a - b, 3),"    \
    "pow(a * b, 2), pow(a * b, 1), pow(a, 0), pow(a * b, -1.5), -(a * b) + 2, 3 / (a - 2 * b),"    \
    "a < b ? a * a : b, (c = a * b) * b, 1 * (c *= b), 1 * (c /= a + b), 1 * (c -= b * b), a + "   \
    "sqrt(real(0))"

typedef int formula_at(int which, const double *x, double *out);

/* With one count the arithmetic is unrolled, and with the other it is not. */
TEST(every_functions_derivatives_match_differences) {
    char path[PATH_MAX];
    assert_non_null(
        realpath(write_file("empty.h", "PARAMETER(a, 0, 1, 0);\n"
                                       "real window_loss(parameters p, window) { return p.a; }"),
                 path));
    for (int count = 2; count <= OWN_MOST_UNROLLED + 1; count += OWN_MOST_UNROLLED - 1) {
        gt_source source;
        OK(own_source(OWN_HOST, path, count, NEWTON, &source, &why));
        formula_at *at =
            compile_with(source, "",
                         "extern \"C\" __attribute__((visibility(\"default\")))\n"
                         "int at(int which, const double *x, double *out) {\n"
                         "    real a = x[0], b = x[1], c;\n"
                         "    a.gradient[0] = b.gradient[1] = 1, a.sloped = 1, b.sloped = 2;\n"
                         "    const real all[] = {" FORMULAS "}, r = all[which];\n"
                         "    out[0] = r.value, out[1] = r.gradient[0], out[2] = r.gradient[1];\n"
                         "    for (int i = 0; i < 3; i++) out[3 + i] = r.hessian[i];\n"
                         "    return sizeof all / sizeof *all;\n"
                         "}",
                         "at");
        double here[6], low[6], high[6];
        for (int which = 0, formulas = 1; which < formulas; which++) {
            formulas = at(which, (double[]){0.3, 1.7}, here);
            for (int i = 0; i < 2; i++) {
                const double step = 1e-6;
                at(which, (double[]){0.3 - step * !i, 1.7 - step * i}, low);
                at(which, (double[]){0.3 + step * !i, 1.7 + step * i}, high);
                const double exact[] = {here[1 + i], here[3 + i], here[4 + i]};
                for (int k = 0; k < 3; k++)
                    REQUIRE(fabs(exact[k] - (high[k] - low[k]) / (2 * step)) <=
                                1e-7 * (1 + fabs(exact[k])),
                            "formula %d, by parameter %d: derivative %d is %g", which, i, k,
                            exact[k]);
            }
        }
    }
}

typedef struct example {
    const char *path, *axes;
    int parameters, length, step;
} example;

static const example examples[] = {
    {"docs/examples/losses/garch.h", "columns=2 rows=1600", 4, 1500, 100},
    {"tests/losses/two_states.h", "columns=1 rows=700", 4, 600, 100},
    {"tests/losses/median.h", "columns=1 rows=33", 1, 33, 1},
    {"docs/examples/losses/huber.h", "columns=4 rows=100", 4, 45, 50},
    {"docs/examples/losses/garch.h", "columns=2 rows=40", 4, 20, 20},
};

static const example *current;

/* The outputs of the CPU variant are in place. The kernel's must be the same, and pass the check.
 */
static void run_as_a_warp(const fixture *b, const char *candidate, gt_status status,
                          const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    const gt_operand *answer = b->inputs.answer;
    const int numbers = 2 * current->parameters + 1;
    const own_fits f = {answer[0].data[GT_VALUES],
                        (int)answer[0].shape[1],
                        (int)answer[0].shape[0],
                        current->length,
                        current->step,
                        answer[1].shape[0] * answer[1].shape[1],
                        NEWTON,
                        answer[1].data[GT_VALUES],
                        answer[2].data[GT_VALUES]};
    double alone[64] = {0};
    assert_true(f.count * numbers <= 64);
    for (int i = 0; i < f.count * numbers; i++) alone[i] = f.numbers[i], f.numbers[i] = -1;
    gt_source source;
    OK(own_source(OWN_BY_WARPS, in_project(current->path), current->parameters, NEWTON, &source,
                  &why));
    bool (*launch)(const own_fits *, int) = compile_with(
        source, read_file(in_project("tests/losses/warp_on_host.cuh")), "LAUNCHER", "launch");
    assert_true(launch(&f, (int)f.count));
    OK(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why));
    for (int i = 0; i < f.count * numbers; i++)
        if (!isnan(alone[i]) || !isnan(f.numbers[i]))
            NEAR(f.numbers[i], alone[i], 1e-5 * fabs(alone[i]) + 1e-9);
}

TEST(a_warp_finds_what_one_thread_does) {
    for (current = examples; current < examples + COUNT(examples); current++)
        assert_int_equal(try_each(open_fixture("fit loss=%s %s window=%d step=%d data=host",
                                               in_project(current->path), current->axes,
                                               current->length, current->step),
                                  "own-openmp:optimiser=newton", run_as_a_warp),
                         1);
}

TEST(the_kernels_compile) {
    enum { NEWEST = CUDART_VERSION >= 12080 ? 120 : 89 }; /* GeForce that the toolkit knows */
    static const struct {
        const char *path;
        int parameters, method, capability;
        own_program program;
    } kernels[] = {
        {"docs/examples/losses/student_t.h", 5, NEWTON, 90, OWN_BY_WARPS},
        {"docs/examples/losses/gjr.h", 5, BFGS, 75, OWN_BY_WARPS},
        {"docs/examples/losses/nelson_siegel.h", 5, BFGS, NEWEST, OWN_BY_THREADS},
        {"tests/losses/two_states.h", 4, NEWTON, 80, OWN_BY_WARPS},
    };
    for (size_t i = 0; i < COUNT(kernels); i++) {
        gt_source source;
        void *cubin = NULL;
        OK(own_source(kernels[i].program, in_project(kernels[i].path), kernels[i].parameters,
                      kernels[i].method, &source, &why));
        OK(gt_compile_module(NULL, &source, kernels[i].capability, &cubin, &why));
        assert_memory_equal(cubin, "\177ELF", 4);
        free(cubin);
        free((char *)source.text);
    }
}

RUN_TESTS(CASE(every_functions_derivatives_match_differences),
          CASE(a_warp_finds_what_one_thread_does), CASE(the_kernels_compile))
