#include "tests/support/fixture.h"
#include "tests/support/matrix.h"
#include "tests/support/npy.h"
#include "tests/support/shell.h"
#include "variants/expmv/expmv.h"

ON_BOTH(generated_matrices_are_right_at_each_tolerance) {
    static const char *const matrices[] = {
        "matrix=sparse n=1", "matrix=sparse n=2001", "matrix=sparse n=50 scale=-8",
        "matrix=dense n=65 scale=3", "matrix=markov n=700 scale=30"};
    static const char *const accuracies[] = {"tol=1e-12", "tol=1e-5", "dtype=f32 tol=1e-3"};
    for (size_t m = 0; m < COUNT(matrices); m++)
        for (size_t a = 0; a < COUNT(accuracies); a++)
            assert_true(
                try_each(open_fixture("expmv %s %s data=%s", matrices[m], accuracies[a], HOME), "*",
                         must_pass) >= (on_gpu ? 19 : 9));
}

enum { N = 400 };
static double expected[N];

static void must_be_expected(const fixture *b, const char *candidate, gt_status status,
                             const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    double miss = 0, size = 0;
    for (int i = 0; i < N; i++)
        miss = hypot(miss, real_in(&b->inputs.answer[EXPMV_Y], i) - expected[i]),
        size = hypot(size, expected[i]);
    REQUIRE(miss <= 1e-12 * size, "%s is off by %g", candidate, miss / size);
    double *y = b->inputs.answer[EXPMV_Y].data[GT_VALUES];
    y[N / 2] += size > 0 ? 3e-12 * size : 1e-200;
    REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG, "the tolerance 1e-12");
}

static void try_closed_form(bool on_gpu, double lower, double diagonal, double upper,
                            const double *v) {
    fixture *b = open_fixture("expmv matrix=%s v=%s data=%s",
                              write_tridiagonal_file("a.mtx", N, lower, diagonal, upper),
                              write_array_file("v.mtx", N, 1, v), HOME);
    assert_true(try_each(b, "*", must_be_expected) >= 8);
}

ON_BOTH(closed_forms_are_met) {
    double v[N] = {0};
    memset(expected, 0, sizeof expected);
    try_closed_form(on_gpu, 1, -2, 1, v);
    /* A pure birth process, which gives Poisson's distribution. */
    v[0] = 1;
    for (int i = 0; i < N; i++) expected[i] = (double)expl(i * logl(60) - 60 - lgammal(i + 1));
    try_closed_form(on_gpu, 60, -60, 0, v);
    /* A mode of the second difference, far from 1 in size. */
    const double angle = 3 * M_PI / (N + 1);
    for (int i = 0; i < N; i++) {
        v[i] = 1e200 * sin((i + 1) * angle);
        expected[i] = v[i] * exp(-80 * pow(sin(angle / 2), 2));
    }
    try_closed_form(on_gpu, 20, -40, 20, v);
    memcpy(expected, v, sizeof v);
    try_closed_form(on_gpu, 0, 0, 0, v);
}

static double products;

static void note_products(const fixture *b, const char *candidate, gt_status status,
                          const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    products = gt_metrics_get(&verdict->metrics, "products");
}

TEST(krylov_takes_fewer_products_when_the_norm_is_large) {
    fixture *b = open_fixture("expmv matrix=markov n=500 scale=100 tol=1e-9 data=host");
    assert_int_equal(try_each(b, "taylor-cpu:threads=one", note_products), 1);
    const double by_taylor = products;
    assert_int_equal(try_each(b, "krylov-cpu:threads=one:basis=32", note_products), 1);
    assert_true(products < by_taylor / 3);
}

TEST(run_takes_files_and_names_what_is_wrong_with_them) {
    WRITE_DOUBLES("a.npy", "2, 2", 0, 2, 0, 0);
    WRITE_DOUBLES("v.npy", "2,", 1, 3);
    HOST(0, "gputune run expmv matrix=a.npy v=v.npy -o y.mtx");
    HAS(read_file("y.mtx"), "2 1\n7\n3\n");
    HOST(2, "gputune run expmv n=5 v=v.npy -o y.mtx");
    HAS(complained, "needs a vector of 5");
    HOST(2, "gputune run expmv n=500 scale=1000 -o y.mtx");
    HAS(complained, "overflows f64");
}

RUN_TESTS(BOTH(generated_matrices_are_right_at_each_tolerance), BOTH(closed_forms_are_met),
          CASE(krylov_takes_fewer_products_when_the_norm_is_large),
          CASE(run_takes_files_and_names_what_is_wrong_with_them))
