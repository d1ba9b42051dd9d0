/* expm and expmv on matrices that are stiff, sensitive or of large norm. Each result is held to a
 * closed form, as a program gets it: from a plan, with no check behind it. */
#include <gputune/random.h>

#include "tests/support/fixture.h"
#include "tests/support/matrix.h"
#include "tests/support/npy.h"
#include "tests/support/shell.h"
#include "variants/expmv/expmv.h"

#include <stdio.h>

enum { MOST_NUMBERS = 6000 };

static long double expected[MOST_NUMBERS];

static const gt_operand *result_of(const fixture *b) {
    return &b->inputs.answer[b->inputs.count - 2];
}

static void must_be_expected(const fixture *b, const char *candidate) {
    const gt_operand *result = result_of(b);
    long double miss = 0, size = 0;
    for (int64_t i = 0; i < (int64_t)(gt_operand_bytes(result) / gt_dtype_size(result->dtype)); i++)
        miss = hypotl(miss, real_in(result, i) - expected[i]), size = hypotl(size, expected[i]);
    REQUIRE(miss <= gt_case_real(b->spec, "tol") * size, "%s is off by %Lg", candidate,
            miss / size);
}

/* GT_WRONG is the check's word for a run that gave GT_OK and missed the tolerance. A heuristic is
 * allowed that, but no variant may pass with a wrong result. */
static void must_be_right_or_refuse(const fixture *b, const char *candidate, gt_status status,
                                    const gt_verdict *verdict) {
    (void)verdict;
    gt_candidate named;
    OK(gt_registry_find_candidate(builtins(), b->inputs.op, candidate, &named, NULL));
    if (status == GT_OK) must_be_expected(b, candidate);
    REQUIRE(status == GT_OK || status == GT_FAILED || (named.variant->flags & GT_HEURISTIC),
            "%s has status %d: %s", candidate, status, why.message);
}

static gt_status run_tuned(fixture *b) {
    gt_tuned *plan = NULL;
    OK(arena_reset(&b->arena, true, &why));
    gt_status status =
        gt_tuned_create(builtins(), NULL, b->spec, b->arena.operands, b->card->stream, &plan, &why);
    if (status == GT_OK) status = gt_tuned_prepare(plan, b->arena.operands, &why);
    if (status == GT_OK) status = gt_tuned_run(plan, b->arena.operands, &why);
    OK(gt_tuned_destroy(plan, NULL));
    return status;
}

static void library_must_answer(fixture *b) {
    OK(run_tuned(b));
    OK(fixture_check(b, &(gt_verdict){0}, &why));
    must_be_expected(b, "the tuned plan");
}

static void must_be_answered(fixture *b) {
    assert_true(try_each(b, "*", must_be_right_or_refuse) >= 1);
    library_must_answer(b);
}

/* Of a small dense Matrix Market file, whose numbers follow its sizes by columns. */
static void expect_file(const char *path, int n) {
    char *at = strstr(read_file(path), "\n%\n") + 3;
    at = strchr(at, '\n');
    for (int i = 0; i < n * n; i++) expected[i % n * n + i / n] = strtold(at, &at);
}

static void expect_row_sums(int n) {
    for (int i = 0; i < n; i++) {
        long double sum = 0;
        for (int j = 0; j < n; j++) sum += expected[i * n + j];
        expected[i] = sum;
    }
}

ON_BOTH(a_rotation_by_1e10_meets_tol) {
    expect_file(fault_file("rotation_exp.mtx"), 2);
    must_be_answered(
        open_fixture("expm matrix=%s tol=1e-12 data=%s", fault_file("rotation.mtx"), HOME));
    EITHER(0, "gputune run expm matrix=%s tol=1e-12 -o p.npy", fault_file("rotation.mtx"));
    double p[4];
    read_tail("p.npy", p, sizeof p);
    for (int i = 0; i < 4; i++) NEAR(p[i], (double)expected[i], 1e-15);
}

ON_BOTH(a_stiff_matrix_has_its_exponential_and_its_action) {
    expect_file(fault_file("stiff_exp.mtx"), 3);
    fixture *b = open_fixture("expm matrix=%s data=%s", fault_file("stiff.mtx"), HOME);
    must_be_answered(b);
    assert_int_equal(try_each(b, "powers-*:arithmetic=f64", must_pass), 1 + on_gpu);
    expect_row_sums(3);
    must_be_answered(open_fixture("expmv matrix=%s v=%s data=%s", fault_file("stiff.mtx"),
                                  fault_file("stiff_v.mtx"), HOME));
    EITHER(0, "gputune run expmv matrix=%s v=%s -o y.npy", fault_file("stiff.mtx"),
           fault_file("stiff_v.mtx"));
    double y[3];
    read_tail("y.npy", y, sizeof y);
    for (int i = 0; i < 3; i++) NEAR(y[i], (double)expected[i], 1e-12);
}

/* The rows as stored sum to rounding errors r and not to zero, and at this scale that shows. With p
 * the stationary distribution, every element of y is exp(p r) (p v), to first order. */
ON_BOTH(a_markov_chain_at_a_scale_of_1e9_is_stationary) {
    enum { N = 1000, SWEEPS = 3000 };
    fixture *b = open_fixture("expmv matrix=markov n=%d scale=1e9 data=%s", N, HOME);
    const gt_operand *a = &b->inputs.answer[EXPMV_A];
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    static long double p[N], flow[N];
    for (int i = 0; i < N; i++) p[i] = 1.0L / N;
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        memset(flow, 0, sizeof flow);
        for (int row = 0; row < N; row++)
            for (int32_t i = starts[row]; i < starts[row + 1]; i++)
                flow[columns[i]] += p[row] * real_in(a, i);
        for (int i = 0; i < N; i++) p[i] += flow[i] / 6e9L;
    }
    long double total = 0, mean = 0, rate = 0;
    for (int row = 0; row < N; row++) {
        /* Whole parts and fractions add up without rounding when they are kept apart. */
        long double whole = 0, fraction = 0;
        for (int32_t i = starts[row]; i < starts[row + 1]; i++)
            whole += trunc(real_in(a, i)), fraction += real_in(a, i) - trunc(real_in(a, i));
        total += p[row];
        mean += p[row] * real_in(&b->inputs.answer[EXPMV_V], row);
        rate += p[row] * (whole + fraction);
    }
    for (int i = 0; i < N; i++) expected[i] = expl(rate / total) * mean / total;
    must_be_answered(b);
}

/* From the first rate on, FP64's rounding comes near the tolerance. */
ON_BOTH(a_chain_of_two_states_is_stationary_at_any_rate) {
    static const double rates[] = {500, 1e6, 1e13};
    for (int i = 0; i < 4; i++) expected[i] = i % 2 ? 0.75 : 0.25;
    for (size_t i = 0; i < COUNT(rates); i++) {
        const double r = rates[i];
        must_be_answered(
            open_fixture("expm matrix=%s data=%s",
                         write_coordinate_file("a.mtx", 2, BY_ROWS(-3 * r, 3 * r, r, -r)), HOME));
    }
}

ON_BOTH(rotations_are_right_at_any_angle_and_tolerance) {
    static const double angles[] = {3, 250, 7e3, 3e6, 1e13};
    static const char *const accuracies[] = {"tol=1e-14", "tol=1e-12", "tol=1e-7", "dtype=f32"};
    for (size_t i = 0; i < COUNT(angles); i++) {
        const double t = (float)angles[i];
        write_coordinate_file("a.mtx", 2, BY_ROWS(0, -t, t, 0));
        write_array_file("v.mtx", 2, 1, BY_ROWS(1, 1));
        for (size_t j = 0; j < COUNT(accuracies); j++) {
            if (t > 1e12 && j == 0) continue; /* which is past 32 digits */
            expected[0] = expected[3] = cosl(t), expected[1] = -sinl(t), expected[2] = sinl(t);
            must_be_answered(open_fixture("expm matrix=a.mtx %s data=%s", accuracies[j], HOME));
            expect_row_sums(2);
            if (t < 1e3 || t > 1e6)
                must_be_answered(
                    open_fixture("expmv matrix=a.mtx v=v.mtx %s data=%s", accuracies[j], HOME));
        }
    }
}

/* A = u w' with w' u = 0, so exp(A) = I + A. Its square is zero only because large products
 * cancel. */
ON_BOTH(a_nonnormal_matrix_whose_powers_cancel_is_right) {
    static const double u[] = {4097, 3001, -5003}, w[] = {25833816, -69124518, -20308122};
    double a[9];
    NEAR(u[0] * w[0] + u[1] * w[1] + u[2] * w[2], 0, 0);
    for (int exponent = -30; exponent <= -18; exponent += 4) {
        for (int i = 0; i < 9; i++) {
            a[i] = ldexp(u[i / 3] * w[i % 3], exponent);
            expected[i] = (long double)a[i] + (i % 4 == 0);
        }
        must_be_answered(open_fixture("expm matrix=%s tol=1e-10 data=%s",
                                      write_coordinate_file("a.mtx", 3, a), HOME));
    }
}

/* A -> B -> C, at rates that are twelve orders apart. */
ON_BOTH(a_chain_of_reactions_is_right) {
    const double fast = 1e12, slow = 2;
    const long double middle = fast / ((long double)fast - slow) * expl(-slow);
    expected[0] = 0, expected[1] = middle, expected[2] = 1 - middle;
    must_be_answered(open_fixture(
        "expmv matrix=%s v=%s data=%s",
        write_coordinate_file("a.mtx", 3, BY_ROWS(-fast, 0, 0, fast, -slow, 0, 0, slow, 0)),
        write_array_file("v.mtx", 3, 1, BY_ROWS(1, 0, 0)), HOME));
}

/* Too many rows for a dense exponential, in blocks of two: a fast decay that feeds a slow one. */
ON_BOTH(many_stiff_blocks_are_right) {
    enum { N = 3000 };
    static double v[N];
    FILE *file = fopen("a.mtx", "w");
    assert_non_null(file);
    fprintf(file, "%%%%MatrixMarket matrix coordinate real general\n%d %d %d\n", N, N, N / 2 * 3);
    for (int i = 0; i < N; i += 2) {
        const double fast = 4 + pow(10, 12.0 * i / N), slow = 3.0 * i / N;
        fprintf(file, "%d %d %.17g\n%d %d %.17g\n%d %d %.17g\n", i + 1, i + 1, -fast, i + 2, i + 1,
                fast, i + 2, i + 2, -slow);
        v[i] = 1;
        expected[i] = expl(-fast);
        expected[i + 1] = fast / ((long double)fast - slow) * (expl(-slow) - expl(-fast));
    }
    assert_int_equal(fclose(file), 0);
    library_must_answer(
        open_fixture("expmv matrix=a.mtx v=%s data=%s", write_array_file("v.mtx", N, 1, v), HOME));
}

/* The second difference's modes are sines. Those past `modes` have died by time t. */
static void expect_diffusion(int n, double t, const double *v, int modes) {
    memset(expected, 0, sizeof expected);
    for (int k = 1; k <= modes; k++) {
        const long double angle = M_PIl * k / (n + 1);
        long double weight = 0;
        for (int i = 0; i < n; i++) weight += v[i] * sinl((i + 1) * angle);
        weight *= 2 * expl(-4 * t * powl(sinl(angle / 2), 2)) / (n + 1);
        for (int i = 0; i < n; i++) expected[i] += weight * sinl((i + 1) * angle);
    }
}

ON_BOTH(diffusion_over_a_long_time_is_right) {
    static const struct {
        int n;
        double t;
    } rods[] = {{20, 1e4}, {150, 1e5}, {3000, 5e4}};
    static double v[MOST_NUMBERS];
    for (int i = 0; i < MOST_NUMBERS; i++) v[i] = gt_random_normal(1, (uint64_t)i);
    for (size_t i = 0; i < COUNT(rods); i++) {
        expect_diffusion(rods[i].n, rods[i].t, v, rods[i].n < 40 ? rods[i].n : 40);
        library_must_answer(open_fixture("expmv matrix=%s scale=%g v=%s data=%s",
                                         write_tridiagonal_file("a.mtx", rods[i].n, 1, -2, 1),
                                         rods[i].t, write_array_file("v.mtx", rods[i].n, 1, v),
                                         HOME));
    }
}

/* The norm is small, but v lies in the mode that decays, and rounding feeds the one that grows. */
ON_BOTH(a_result_far_smaller_than_v_is_right) {
    expected[0] = expl(-9), expected[1] = -3 * expl(-9);
    must_be_answered(open_fixture("expmv matrix=%s v=%s data=%s",
                                  write_coordinate_file("a.mtx", 2, BY_ROWS(3, 4, 18, -3)),
                                  write_array_file("v.mtx", 2, 1, BY_ROWS(1, -3)), HOME));
}

ON_BOTH(results_near_overflow_and_underflow_keep_their_digits) {
    expected[0] = expl(700);
    must_be_answered(open_fixture("expm matrix=%s data=%s",
                                  write_coordinate_file("a.mtx", 1, BY_ROWS(700)), HOME));

    expected[0] = expected[1] = expected[3] = expl(-700), expected[2] = 0;
    fixture *b = open_fixture("expm matrix=%s data=%s",
                              write_coordinate_file("a.mtx", 2, BY_ROWS(-700, 1, 0, -700)), HOME);
    must_be_answered(b);
    ((double *)result_of(b)->data[GT_VALUES])[0] *= 1 + 1e-9;
    REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG, "the tolerance 1e-12");

    expected[0] = 1e200 * expl(-900), expected[1] = 0;
    must_be_answered(open_fixture("expmv matrix=%s v=%s data=%s",
                                  write_coordinate_file("a.mtx", 2, BY_ROWS(-900, 0, 0, -1e9)),
                                  write_array_file("v.mtx", 2, 1, BY_ROWS(1e200, 1)), HOME));
}

ON_BOTH(the_library_reports_overflow_and_bad_vectors) {
    fixture *b = open_fixture("expmv matrix=%s v=%s data=%s",
                              write_coordinate_file("a.mtx", 2, BY_ROWS(30, 1, 1, 30)),
                              write_array_file("v.mtx", 2, 1, BY_ROWS(1, 1)), HOME);
    double *v = b->inputs.rounds[0][EXPMV_V].data[GT_VALUES];
    v[1] = 1e300;
    OK(arena_load(&b->arena, 0, &why));
    REFUSED(run_tuned(b), GT_INVALID, "the exponential overflows f64");
    v[1] = NAN;
    OK(arena_load(&b->arena, 0, &why));
    REFUSED(run_tuned(b), GT_INVALID, "element 2 of v is NaN or infinite");
}

static double tolerance_offered(void) {
    const char *offer = strstr(complained, "; tol=");
    REQUIRE(offer && strstr(offer, "is within reach"), "no tolerance is offered in:\n%s",
            complained);
    return strtod(offer + strlen("; tol="), NULL);
}

ON_BOTH(a_refusal_gives_a_tolerance_that_is_then_met) {
    static const char *const commands[] = {
        "expm matrix=turn.mtx scale=1e10 --variant powers-*:arithmetic=f64",
        "expm matrix=turn.mtx scale=1e22", "expmv matrix=turn.mtx scale=1e22", "expm n=9 dtype=f32",
        "expmv n=9 dtype=f32"};
    write_coordinate_file("turn.mtx", 2, BY_ROWS(0, -1, 1, 0));
    for (size_t i = 0; i < COUNT(commands); i++) {
        EITHER(i == 0 ? 1 : 2, "gputune run %s tol=1e-12 -o p.npy", commands[i]);
        const double offered = tolerance_offered();
        assert_true(offered > 1e-12 && offered < 1e-2);
        EITHER(0, "gputune run %s tol=%g -o p.npy", commands[i], offered);
    }
    EITHER(2, "gputune run expm matrix=turn.mtx scale=1e30 -o p.npy");
    HAS(complained, "no tol is within reach");
}

/* A wave never settles, and this one has too many rows to be squared. */
ON_BOTH(a_norm_that_would_take_too_long_is_refused) {
    write_tridiagonal_file("wave.mtx", 2100, -1, 0, 1);
    EITHER(2, "gputune run expmv matrix=wave.mtx scale=1e9 -o y.npy");
    HAS(complained, "with 2100 rows and a norm of 2e+09, the exponential would take too long");

    fixture *b = open_fixture("expmv matrix=wave.mtx data=%s", HOME);
    const gt_operand *a = &b->inputs.rounds[0][EXPMV_A];
    for (int64_t i = 0; i < a->nonzeros; i++) ((double *)a->data[GT_VALUES])[i] *= 1e9;
    OK(arena_load(&b->arena, 0, &why));
    REFUSED(run_tuned(b), GT_DECLINED, "would take too long");
}

static void must_take_few_products(const fixture *b, const char *candidate, gt_status status,
                                   const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    REQUIRE(gt_metrics_get(&verdict->metrics, "products") <= (b->inputs.count == 3 ? 12 : 45),
            "%s takes %g products", candidate, gt_metrics_get(&verdict->metrics, "products"));
}

/* A repetition would take twice as many. */
ON_BOTH(a_small_norm_is_computed_only_once) {
    static const char *const cases[] = {"expm matrix=dense n=300", "expm n=300",
                                        "expm n=300 dtype=f32", "expmv n=20000",
                                        "expmv n=20000 dtype=f32"};
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_true(try_each(open_fixture("%s data=%s", cases[i], HOME),
                             i < 3 ? "p*:arithmetic=f64" : "taylor-*",
                             must_take_few_products) >= 1);
}

RUN_TESTS(BOTH(a_rotation_by_1e10_meets_tol),
          BOTH(a_stiff_matrix_has_its_exponential_and_its_action),
          BOTH(a_markov_chain_at_a_scale_of_1e9_is_stationary),
          BOTH(a_chain_of_two_states_is_stationary_at_any_rate),
          BOTH(rotations_are_right_at_any_angle_and_tolerance),
          BOTH(a_nonnormal_matrix_whose_powers_cancel_is_right),
          BOTH(a_chain_of_reactions_is_right), BOTH(many_stiff_blocks_are_right),
          BOTH(diffusion_over_a_long_time_is_right), BOTH(a_result_far_smaller_than_v_is_right),
          BOTH(results_near_overflow_and_underflow_keep_their_digits),
          BOTH(the_library_reports_overflow_and_bad_vectors),
          BOTH(a_refusal_gives_a_tolerance_that_is_then_met),
          BOTH(a_norm_that_would_take_too_long_is_refused),
          BOTH(a_small_norm_is_computed_only_once))
