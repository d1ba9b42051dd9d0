/* No solver passes, and the library does not return, an x that is wrong: on systems whose residual
 * hides the error. Each test has its own solution to hold x to. */
#include "kernels/krylov/probe.h"
#include "tests/support/fixture.h"
#include "tests/support/matrix.h"
#include "tests/support/shell.h"
#include "variants/solve/solve.h"

enum { MOST_ROWS = 36000, SIDE = 10, N = SIDE * SIDE };

static double solution[MOST_ROWS], allowed = 1e-4;
static int passes;

static double error_of(const fixture *b) {
    const gt_operand *x = &b->inputs.answer[SOLVE_X];
    double gaps = 0, sizes = 0;
    for (int64_t i = 0; i < x->shape[0]; i++)
        gaps = hypot(gaps, real_in(x, i) - solution[i]), sizes = hypot(sizes, solution[i]);
    return gaps / sizes;
}

/* A solver may give up. It may not claim an x that the check then rejects. */
static void must_be_right_or_give_up(const fixture *b, const char *candidate, gt_status status,
                                     const gt_verdict *verdict) {
    (void)verdict;
    REQUIRE(status == GT_OK || status == GT_FAILED, "%s: %s", candidate, why.message);
    REQUIRE(status != GT_OK || error_of(b) <= allowed, "%s is off by %g", candidate, error_of(b));
    passes += status == GT_OK;
}

/* With the table that ships for this GPU, if there is one. The answer is left as after a trial. */
static gt_status solve_by_library(fixture *b) {
    gt_tuned *plan = NULL;
    OK(arena_reset(&b->arena, true, &why));
    OK(gt_tuned_create(builtins(), NULL, b->spec, b->arena.operands, b->card->stream, &plan, &why));
    gt_status status = gt_tuned_prepare(plan, b->arena.operands, &why);
    if (status == GT_OK) status = gt_tuned_run(plan, b->arena.operands, &why);
    OK(gt_tuned_destroy(plan, &why));
    return status == GT_OK ? fixture_check(b, &(gt_verdict){0}, &why) : status;
}

static void is_solved(fixture *b, const char *pattern, int fewest) {
    passes = 0;
    try_each(b, pattern, must_be_right_or_give_up);
    assert_in_range(passes, fewest, 1000);
    OK(solve_by_library(b));
    NEAR(error_of(b), 0, allowed);
}

static void read_solution(const char *name) {
    gt_operand x;
    OK(gt_matrix_market_read(fault_file(name), &x, &why));
    assert_int_equal(x.nonzeros, x.shape[0]);
    memcpy(solution, x.data[GT_VALUES], (size_t)x.nonzeros * sizeof *solution);
    gt_matrix_market_free(&x);
}

ON_BOTH(penalty_rows_do_not_hide_the_others) {
    read_solution("penalty_x.mtx");
    is_solved(open_fixture("solve matrix=%s rhs=%s data=%s", fault_file("penalty.mtx"),
                           fault_file("penalty_b.mtx"), HOME),
              "*", on_gpu ? 50 : 12);
}

ON_BOTH(a_beam_is_solved_though_its_residual_cannot_reach_tol) {
    read_solution("beam_x.mtx");
    is_solved(open_fixture("solve matrix=%s rhs=%s max_iterations=500 data=%s",
                           fault_file("beam.mtx"), fault_file("beam_b.mtx"), HOME),
              "*", 4);
    EITHER(0, "gputune run solve matrix=%s rhs=%s -o x.mtx", fault_file("beam.mtx"),
           fault_file("beam_b.mtx"));
}

/* The square of the second difference, under a load of ones. The first residual is larger than b.
 */
TEST(a_beam_at_the_limit_of_double_precision_is_refined_to_its_solution) {
    enum { ROWS = 30000 };
    FILE *file = fopen("long.mtx", "we");
    assert_non_null(file);
    fprintf(file, "%%%%MatrixMarket matrix coordinate real symmetric\n%d %d %d\n", ROWS, ROWS,
            3 * ROWS - 3);
    for (int i = 1; i <= ROWS; i++) {
        fprintf(file, "%d %d %d\n", i, i, i == 1 || i == ROWS ? 5 : 6);
        for (int back = 1; back <= 2 && back < i; back++)
            fprintf(file, "%d %d %d\n", i, i - back, back == 1 ? -4 : 1);
        solution[i - 1] = 1;
    }
    assert_int_equal(fclose(file), 0);
    write_array_file("b.mtx", ROWS, 1, solution);
    for (int i = 1; i <= ROWS; i++) {
        const double ends = (double)i * (ROWS + 1 - i);
        solution[i - 1] = ends * (ends + pow(ROWS + 1, 2) + 1) / 24;
    }
    passes = 0;
    try_each(open_fixture("solve matrix=long.mtx rhs=b.mtx data=host"), "superlu",
             must_be_right_or_give_up);
    assert_true(passes >= 1);
}

static void public_matrix_gives_ones(bool on_gpu, const char *name) {
    for (size_t i = 0; i < COUNT(solution); i++) solution[i] = 1;
    fixture *b = open_fixture("solve matrix=%s data=%s", need_data(name), HOME);
    OK(solve_by_library(b));
    NEAR(error_of(b), 0, allowed);
}

ON_BOTH(the_library_solves_a_saddle_point_system) {
    public_matrix_gives_ones(on_gpu, "matrices/aug3dcqp.mtx.gz");
}

ON_BOTH(the_library_solves_a_system_whose_residual_is_all_rounding) {
    public_matrix_gives_ones(on_gpu, "matrices/t2dal.mtx.gz");
}

static double matrix[N * N];

/* A grid with no fixed edge. The links across the middle have the weight `bridge`. */
static void make_grid(double link, double bridge) {
    memset(matrix, 0, sizeof matrix);
    for (int i = 0; i < N; i++) {
        for (int j = i + 1; j < N; j++) {
            if (j != i + SIDE && (j != i + 1 || j % SIDE == 0)) continue;
            const double weight = i < N / 2 && j >= N / 2 ? bridge : link;
            matrix[i * N + j] = matrix[j * N + i] = -weight;
            matrix[i * N + i] += weight, matrix[j * N + j] += weight;
        }
    }
}

/* Entries are small whole numbers times powers of two, so b is exact and the solution is known. */
static fixture *open_system(bool on_gpu, int row_spread, int column_spread, const char *axes) {
    double b[N] = {0};
    for (int j = 0; j < N; j++) {
        const double scale = ldexp(1, (int)(column_spread * gt_random_uniform(2, (uint64_t)j)));
        solution[j] = (8 + rint(3 * gt_random_uniform(1, (uint64_t)j))) / scale;
        for (int i = 0; i < N; i++) {
            matrix[i * N + j] *=
                scale * ldexp(1, (int)(row_spread * gt_random_uniform(3, (uint64_t)i)));
            b[i] += matrix[i * N + j] * solution[j];
        }
    }
    return open_fixture("solve matrix=%s rhs=%s max_iterations=1000 data=%s %s",
                        write_coordinate_file("a.mtx", N, matrix),
                        write_array_file("b.mtx", N, 1, b), HOME, axes);
}

/* The grid can slide as a whole, or one half of it can, and the residual hardly changes. */
ON_BOTH(a_direction_that_the_residual_hides_is_still_right) {
    for (int power = 20; power <= 40; power += 10) {
        make_grid(ldexp(1, power), ldexp(1, power));
        for (int i = 0; i < N; i++) matrix[i * N + i] += 1;
        is_solved(open_system(on_gpu, 0, 0, ""), "*", 10);
        make_grid(ldexp(1, power), 1);
        matrix[0] += ldexp(1, power);
        is_solved(open_system(on_gpu, 0, 0, ""), "*", 10);
    }
}

/* Two rows are nearly alike. They are put where the first probe's two numbers are nearest, so that
 * it has almost no part along the weak direction, which is their difference. */
ON_BOTH(a_direction_that_one_probe_misses_is_still_right) {
    int u = 0, v = 1;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < i; j++)
            if (fabs(probe_noise(i) - probe_noise(j)) < fabs(probe_noise(u) - probe_noise(v)))
                u = i, v = j;
    memset(matrix, 0, sizeof matrix);
    for (int i = 0; i < N; i++) matrix[i * N + i] = 2 + i % 7;
    matrix[u * N + u] = matrix[u * N + v] = matrix[v * N + u] = 1;
    matrix[v * N + v] = 1 + 0x1p-40;
    is_solved(open_system(on_gpu, 0, 0, ""), "*:precond=none", 0);
}

ON_BOTH(scaling_rows_and_columns_fools_no_solver) {
    static const int spreads[][2] = {{15, 0}, {100, 0}, {0, 15}, {20, 20}};
    for (size_t i = 0; i < COUNT(spreads); i++) {
        make_grid(1, 1);
        matrix[0] += 1;
        is_solved(open_system(on_gpu, spreads[i][0], spreads[i][1], ""), "*", 2);
    }
}

ON_BOTH(single_precision_is_held_to_its_own_max_error) {
    make_grid(0x1p14, 0x1p14);
    for (int i = 0; i < N; i++) matrix[i * N + i] += 1;
    allowed = 1e-2;
    is_solved(open_system(on_gpu, 0, 0, "dtype=f32"), "*", 10);
    allowed = 1e-4;
}

static void must_have_a_small_residual(const fixture *b, const char *candidate, gt_status status,
                                       const gt_verdict *verdict) {
    REQUIRE(status == GT_OK || status == GT_FAILED, "%s: %s", candidate, why.message);
    if (status != GT_OK) return;
    passes++;
    HAS(verdict->warning, "singular");
    double residuals = 0, sizes = 0;
    for (int i = 0; i < N; i++) {
        double r = real_in(&b->inputs.answer[SOLVE_B], i);
        sizes = hypot(sizes, r);
        for (int j = 0; j < N; j++) r -= matrix[i * N + j] * real_in(&b->inputs.answer[SOLVE_X], j);
        residuals = hypot(residuals, r);
    }
    NEAR(residuals / sizes, 0, 1e-8);
}

/* The whole grid floats; or half of it does, with weights that are exact or rounded. */
ON_BOTH(a_singular_system_with_solutions_is_judged_by_its_residual) {
    for (int kind = 0; kind < 3; kind++) {
        make_grid(kind == 2 ? 0.1 : 1, kind == 0);
        matrix[0] += kind > 0;
        fixture *b = open_system(on_gpu, 0, 0, "");
        passes = 0;
        try_each(b, "*", must_have_a_small_residual);
        assert_in_range(passes, 8, 1000);
        OK(solve_by_library(b));
    }
}

ON_BOTH(singular_public_matrices_are_solved) {
    EITHER(0, "gputune run solve matrix=%s -o x.mtx", need_data("matrices/karate.mtx"));
    HAS(complained, "judged by its residual");
    EITHER(0, "gputune run solve matrix=%s -o x.mtx", need_data("matrices/zenios.mtx"));
}

static const char *write_hilbert_file(int n) {
    for (int at = 0; at < n * n; at++) {
        const int row = at / n;
        matrix[at] = 1.0 / (row + at % n + 1);
    }
    return write_coordinate_file("hilbert.mtx", n, matrix);
}

ON_BOTH(an_error_out_of_reach_is_refused_with_the_max_error_that_is_not) {
    EITHER(2, "gputune run solve matrix=%s -o x.mtx", write_hilbert_file(30));
    HAS(complained, "max_error=1 is within reach");
    EITHER(0, "gputune run solve matrix=hilbert.mtx max_error=1 -o x.mtx");

    fixture *b = open_fixture("solve matrix=hilbert.mtx max_error=1 data=%s", HOME);
    OK(gt_case_set(b->spec, "max_error", "1e-4", &why));
    REFUSED(solve_by_library(b), GT_FAILED, "no variant of solve is left to try");
}

/* As a solver of someone else's might leave it: off along the constant, with a tiny residual. */
static void slide_the_answer(const fixture *b, const char *candidate, gt_status status,
                             const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    double *x = b->inputs.answer[SOLVE_X].data[GT_VALUES];
    gt_verdict found;
    for (int i = 0; i < N; i++) x[i] = solution[i] + 4e-4;
    OK(inputs_check(&b->inputs, 0, &found, &why));
    NEAR(found.error, error_of(b), 0.02 * error_of(b));
    for (int i = 0; i < N; i++) x[i] = solution[i] + 1e-3;
    REFUSED(inputs_check(&b->inputs, 0, &found, &why), GT_WRONG, "x is off by 0.00012");
}

/* Here the check bounds the error, and measures it only when the bound is not enough. */
static void bend_the_answer(const fixture *b, const char *candidate, gt_status status,
                            const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    for (size_t i = 0; i < COUNT(solution); i++) solution[i] = 1;
    REQUIRE(error_of(b) <= gt_metrics_get(&verdict->metrics, "error_bound"),
            "the bound is too low");
    double *x = b->inputs.answer[SOLVE_X].data[GT_VALUES];
    for (int i = 0; i < 150; i++)
        for (int j = 0; j < 150; j++)
            x[i * 150 + j] = 1 + 0.04 * sin((i + 1) * M_PI / 151) * sin((j + 1) * M_PI / 151);
    REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG, "x is off by 0.020");
}

TEST(the_check_measures_the_error_for_itself) {
    make_grid(0x1p30, 0x1p30);
    for (int i = 0; i < N; i++) matrix[i * N + i] += 1;
    assert_int_equal(try_each(open_system(false, 0, 0, ""), "band-lapack", slide_the_answer), 2);
    assert_int_equal(try_each(open_fixture("solve n=150 rhs=ones tol=1e-4 data=host"),
                              "cg-cpu:precond=none:threads=one", bend_the_answer),
                     1);
}

RUN_TESTS(BOTH(a_direction_that_one_probe_misses_is_still_right),
          CASE(a_beam_at_the_limit_of_double_precision_is_refined_to_its_solution),
          BOTH(penalty_rows_do_not_hide_the_others),
          BOTH(a_beam_is_solved_though_its_residual_cannot_reach_tol),
          BOTH(the_library_solves_a_saddle_point_system),
          BOTH(the_library_solves_a_system_whose_residual_is_all_rounding),
          BOTH(a_direction_that_the_residual_hides_is_still_right),
          BOTH(scaling_rows_and_columns_fools_no_solver),
          BOTH(single_precision_is_held_to_its_own_max_error),
          BOTH(a_singular_system_with_solutions_is_judged_by_its_residual),
          BOTH(singular_public_matrices_are_solved),
          BOTH(an_error_out_of_reach_is_refused_with_the_max_error_that_is_not),
          CASE(the_check_measures_the_error_for_itself))
