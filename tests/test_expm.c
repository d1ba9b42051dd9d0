#include "tests/support/fixture.h"
#include "tests/support/matrix.h"
#include "tests/support/npy.h"
#include "tests/support/shell.h"
#include "variants/expm/expm.h"

/* All but the Taylor series that stop by the largest entry, which need not be right. */
static const char *const sound[] = {"fused",    "powers-*",  "pade-*",
                                    "horner-*", "columns-*", "precise-*"};

static int try_sound(fixture *b, inspector *inspect) {
    int tried = 0;
    for (size_t i = 0; i < COUNT(sound); i++) tried += try_each(b, sound[i], inspect);
    return tried;
}

ON_BOTH(generated_matrices_are_right_at_each_tolerance) {
    static const char *const matrices[] = {"matrix=sparse n=1",
                                           "matrix=sparse n=301",
                                           "matrix=sparse n=70 held=dense scale=-2",
                                           "matrix=dense n=65",
                                           "matrix=markov n=300 scale=4",
                                           "matrix=dense n=33 held=csr scale=6"};
    static const char *const accuracies[] = {"tol=1e-12", "tol=1e-6", "tol=1e-2",
                                             "dtype=f32 tol=1e-4"};
    for (size_t m = 0; m < COUNT(matrices); m++)
        for (size_t a = 0; a < COUNT(accuracies); a++)
            assert_true(
                try_sound(open_fixture("expm %s %s data=%s", matrices[m], accuracies[a], HOME),
                          must_pass) >= (on_gpu ? 11 : 3));
}

static const double *expected;

static void must_be_expected(const fixture *b, const char *candidate, gt_status status,
                             const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    const gt_operand *p = &b->inputs.answer[EXPM_P];
    double miss = 0, size = 0;
    for (int64_t i = 0; i < p->shape[0] * p->shape[0]; i++)
        miss = hypot(miss, real_in(p, i) - expected[i]), size = hypot(size, expected[i]);
    REQUIRE(miss <= verdict->tolerance * size, "%s is off by %g", candidate, miss / size);
    /* So the check's own reference is right too. */
    NEAR(verdict->error, size > 0 ? miss / size : 0, 2e-15);
}

ON_BOTH(the_default_variant_meets_closed_forms) {
    const double e = M_E, slow = exp(-1), fast = exp(-17);
    const struct {
        int n;
        const double *a, *p;
    } forms[] = {
        {2, BY_ROWS(0, 0, 0, 0), BY_ROWS(1, 0, 0, 1)},
        {2, BY_ROWS(-1500, 1500, 500, -500), BY_ROWS(0.25, 0.75, 0.25, 0.75)},
        {2, BY_ROWS(0, -30, 30, 0), BY_ROWS(cos(30), -sin(30), sin(30), cos(30))},
        {3, BY_ROWS(0, 1e6, 0, 0, 0, 1e6, 0, 0, 0), BY_ROWS(1, 1e6, 5e11, 0, 1, 1e6, 0, 0, 1)},
        {2, BY_ROWS(1, 1e12, 0, -1), BY_ROWS(e, 1e12 * sinh(1), 0, 1 / e)},
        {2, BY_ROWS(0, 1e-9, 1e9, 0), BY_ROWS(cosh(1), 1e-9 * sinh(1), 1e9 * sinh(1), cosh(1))},
        {2, BY_ROWS(-1e9, 0, 0, -1), BY_ROWS(0, 0, 0, slow)},
        {2, BY_ROWS(-1e200, 0, 0, 0), BY_ROWS(0, 0, 0, 1)},
        {2, BY_ROWS(-49, 24, -64, 31),
         BY_ROWS(3 * fast - 2 * slow, 1.5 * (slow - fast), 4 * (fast - slow), 3 * slow - 2 * fast)},
        {2, BY_ROWS(-300, 1, 0, -300), BY_ROWS(exp(-300), exp(-300), 0, exp(-300))},
        {1, BY_ROWS(200), BY_ROWS(exp(200))},
        {1, BY_ROWS(-2000), BY_ROWS(0)},
    };
    for (size_t i = 0; i < COUNT(forms); i++) {
        expected = forms[i].p;
        fixture *b = open_fixture("expm matrix=%s data=%s",
                                  write_coordinate_file("a.mtx", forms[i].n, forms[i].a), HOME);
        assert_true(try_each(b, "powers-*:arithmetic=f64", must_be_expected) >= 1 + on_gpu);
        assert_int_equal(try_each(b, "fused", must_be_expected), on_gpu);
    }
    expected = forms[1].p;
    assert_true(try_each(open_fixture("expm matrix=%s dtype=f32 data=%s",
                                      write_array_file("a.mtx", 2, 2, forms[1].a), HOME),
                         "powers-*:arithmetic=f64", must_be_expected) >= 1);
    expected = forms[0].p;
    assert_true(try_each(open_fixture("expm matrix=%s data=%s",
                                      write_coordinate_file("a.mtx", 2, forms[0].a), HOME),
                         "*", must_be_expected) >= 3);
}

static void must_be_told_from_a_near_miss(const fixture *b, const char *candidate, gt_status status,
                                          const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    const gt_operand *result = &b->inputs.answer[EXPM_P];
    double *p = result->data[GT_VALUES], size = 0;
    const int64_t count = result->shape[0] * result->shape[0];
    for (int64_t i = 0; i < count; i++) size = hypot(size, p[i]);
    const double kept = p[count - 2];
    p[count - 2] += 2e-12 * size;
    REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG, "the tolerance 1e-12");
    p[count - 2] = NAN;
    REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG, "NaN");
    p[count - 2] = kept;
    for (int64_t i = 0; i < count; i++)
        p[i] += 2e-12 * size / (double)result->shape[0] * gt_random_normal(5, (uint64_t)i);
    gt_verdict found;
    assert_int_equal(inputs_check(&b->inputs, 0, &found, &why), GT_WRONG);
    NEAR(found.error, 2e-12, 0.4e-12);
}

TEST(the_check_sees_results_that_are_slightly_off) {
    assert_int_equal(try_each(open_fixture("expm n=40 data=host"), "powers-cpu:arithmetic=f64",
                              must_be_told_from_a_near_miss),
                     1);
    assert_int_equal(try_each(open_fixture("expm n=400 data=host"), "powers-cpu:arithmetic=f64",
                              must_be_told_from_a_near_miss),
                     1);
}

/* The second difference's exponential is a sum of sines. At this size the check uses probes. */
TEST(the_probes_agree_with_a_closed_form) {
    enum { N = 300 };
    static double active_set[N * N];
    for (int k = 1; k <= N; k++) {
        const long double angle = M_PIl * k / (N + 1),
                          weight = 2 * expl(40 * (2 * cosl(angle) - 2)) / (N + 1);
        double mode[N];
        for (int i = 0; i < N; i++) mode[i] = (double)sinl((i + 1) * angle);
        for (int i = 0; i < N * N; i++) active_set[i] += (double)weight * mode[i / N] * mode[i % N];
    }
    fixture *b = open_fixture("expm matrix=%s scale=40 data=host",
                              write_tridiagonal_file("heat.mtx", N, 1, -2, 1));
    memcpy(b->inputs.answer[EXPM_P].data[GT_VALUES], active_set, sizeof active_set);
    memset(b->inputs.answer[EXPM_INFO].data[GT_VALUES], 0, EXP_INFO_SIZE * sizeof(int32_t));
    gt_verdict verdict;
    OK(inputs_check(&b->inputs, 0, &verdict, &why));
    NEAR(verdict.error, 0, 1e-14);
}

static void must_be_wrong(const fixture *b, const char *candidate, gt_status status,
                          const gt_verdict *verdict) {
    (void)b, (void)verdict;
    REQUIRE(status == GT_WRONG, "%s has status %d", candidate, status);
}

TEST(the_estimate_is_wrong_where_the_norm_is_right) {
    need_gpu();
    assert_int_equal(try_each(open_fixture("expm n=700 tol=1e-5"), "taylor-*", must_pass), 6);
    fixture *b = open_fixture("expm matrix=dense n=700 tol=1e-12");
    assert_int_equal(try_each(b, "taylor-estimate", must_be_wrong), 2);
    assert_int_equal(try_each(b, "taylor-fused:every=4", must_pass), 1);
}

static const char *expected_words;

static void must_say(const fixture *b, const char *candidate, gt_status status,
                     const gt_verdict *verdict) {
    (void)b, (void)verdict;
    REQUIRE(status != GT_OK && strstr(why.message, expected_words), "%s has status %d: %s",
            candidate, status, why.message);
}

/* A program's own operands pass no reader, so each variant must notice for itself. */
ON_BOTH(variants_refuse_what_is_not_finite_and_report_overflow) {
    static const double entries[] = {NAN, INFINITY, 800};
    for (size_t i = 0; i < 2 * COUNT(entries); i++) {
        fixture *b = open_fixture("expm matrix=%s held=%s data=%s",
                                  write_array_file("a.mtx", 2, 2, BY_ROWS(1, 1, 1, 1)),
                                  i % 2 ? "csr" : "dense", HOME);
        double *a = b->inputs.rounds[0][EXPM_A].data[GT_VALUES];
        a[1] = a[2] = entries[i / 2];
        OK(arena_load(&b->arena, 0, &why));
        expected_words =
            isfinite(a[1]) ? "overflow" : "entry (1, 2) of the matrix is NaN or infinite";
        assert_true(try_each(b, "*", must_say) >= (on_gpu ? 10 : 2));
    }
}

TEST(bad_input_gets_its_cause) {
    write_array_file("nan.mtx", 2, 2, BY_ROWS(1, NAN, 0, 1));
    HOST(2, "gputune run expm matrix=nan.mtx -o p.mtx");
    HAS(complained, "entry (1, 2) is NaN");
    WRITE_DOUBLES("inf.npy", "2, 2", 1, 0, INFINITY, 1);
    HOST(2, "gputune run expm matrix=inf.npy -o p.mtx");
    HAS(complained, "element [1, 0] is infinite");
    HOST(2, "gputune run expm n=300 scale=400 -o p.mtx");
    HAS(complained, "the exponential overflows f64");
    HOST(2, "gputune run expm n=8 scale=50 dtype=f32 -o p.mtx");
    HAS(complained, "overflows f32");
    HOST(2, "gputune run expm matrix=%s -o p.mtx",
         write_array_file("wide.mtx", 1, 2, BY_ROWS(1, 2)));
    HAS(complained, "not square");
}

TEST(a_case_that_overflows_does_not_end_the_sweep) {
    HOST(1,
         "gputune sweep expm n=8 scale=1000,1 --variants powers-cpu:arithmetic=f64 --db over.db");
    SELECTS("failed|1 ok|0", "over.db",
            "SELECT status, coalesce(reason LIKE '%%overflows%%', 0) FROM results ORDER BY 1");
}

TEST(run_writes_the_answer_and_falls_back_on_more_digits) {
    write_coordinate_file("chain.mtx", 2, BY_ROWS(-3e5, 3e5, 1e5, -1e5));
    HOST(0, "gputune run expm matrix=chain.mtx tol=1e-12 -o p.npy");
    double p[4];
    read_tail("p.npy", p, sizeof p);
    for (int i = 0; i < 4; i++) NEAR(p[i], i % 2 ? 0.75 : 0.25, 1e-12);
    WRITE_DOUBLES("shear.npy", "2, 2", 0, 2, 0, 0);
    HOST(0, "gputune run expm matrix=shear.npy -o p.mtx");
    HAS(read_file("p.mtx"), "2 2\n1\n0\n2\n1\n");
}

TEST(the_generators_are_as_described) {
    const gt_operand *a =
        open_fixture("expm matrix=markov n=50 per_row=4 data=host")->inputs.answer;
    const int32_t *columns = a->data[GT_COLUMNS];
    assert_int_equal(a->nonzeros, 200);
    for (int row = 0; row < 50; row++) {
        double sum = 0;
        for (int i = 4 * row; i < 4 * row + 4; i++) {
            sum += real_in(a, i);
            assert_true((columns[i] == row) == (real_in(a, i) < 0) && columns[i] < 50 &&
                        (i % 4 == 0 || columns[i] > columns[i - 1]));
        }
        NEAR(sum, 0, 1e-15);
    }
    a = open_fixture("expm matrix=sparse n=1000 data=host")->inputs.answer;
    double mean = 0;
    for (int i = 0; i < 6000; i++) mean += real_in(a, i) / 6000;
    NEAR(mean, 0.5, 0.02);
}

/* Beside the result, in results. */
static double plan_memory_of(fixture *b, const char *candidate) {
    sampler *s = NULL;
    OK(fixture_create(b, candidate, &why));
    OK(fixture_find(b, candidate, &s, &why));
    OK(sampler_prepare(s, &(double){0}, &why));
    OK(sampler_run(s, false, &(step_result){0}, &why));
    return (double)gt_plan_peak_bytes(s->plan, GT_DEVICE) /
           (double)gt_operand_bytes(&b->inputs.answer[EXPM_P]);
}

TEST(peak_memory_is_counted_stored_and_shown) {
    need_gpu();
    fixture *b = open_fixture("expm n=5000 tol=1e-3");
    NEAR(plan_memory_of(b, "horner-panels:precision=mixed:panel=64:streams=3"), 0.1, 0.1);
    NEAR(plan_memory_of(b, "taylor-norm:buffers=swap"), 3.1, 0.1);
    NEAR(plan_memory_of(b, "taylor-norm:buffers=allocate"), 3.1, 0.1);
    GPU(0, "gputune sweep expm n=500 --variants powers-cublas --db memory.db");
    HAS(printed, "iB  products=");
    SELECTS("1", "memory.db",
            "SELECT value > 6 * 500 * 500 * 8 FROM metrics WHERE name = 'peak_device_bytes'");
}

RUN_TESTS(BOTH(generated_matrices_are_right_at_each_tolerance),
          BOTH(the_default_variant_meets_closed_forms),
          CASE(the_check_sees_results_that_are_slightly_off),
          CASE(the_probes_agree_with_a_closed_form),
          CASE(the_estimate_is_wrong_where_the_norm_is_right),
          BOTH(variants_refuse_what_is_not_finite_and_report_overflow),
          CASE(bad_input_gets_its_cause), CASE(a_case_that_overflows_does_not_end_the_sweep),
          CASE(run_writes_the_answer_and_falls_back_on_more_digits),
          CASE(the_generators_are_as_described), CASE(peak_memory_is_counted_stored_and_shown))
