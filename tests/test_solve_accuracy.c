/* Answers that are really right: the rod, max_error, and the matrices that need a direct solver. */
#include "tests/support/matrix.h"
#include "tests/support/shell.h"
#include "tests/support/trial.h"
#include "variants/solve/solve.h"

static double x_at(const bench *b, int64_t i) { return real_in(&b->inputs.answer[SOLVE_X], i); }

static void must_be_the_line(const bench *b, const char *candidate, gt_status status,
                             const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    const int64_t n = b->inputs.answer[SOLVE_X].shape[0];
    for (int64_t i = 0; i < n; i++) NEAR(x_at(b, i), 150 - 107 * (double)i / (double)(n - 1), 2e-4);
}

ON_BOTH(direct_solvers_give_the_rods_straight_line) {
    static const int sizes[] = {2, 11, 100000};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        bench *b = trial_open("solve matrix=rod n=%d max_error=1e-6 data=%s", sizes[i], HOME);
        assert_true(trial_each(b, "tridiagonal-*", must_be_the_line) >= (on_gpu ? 3 : 2));
        assert_int_equal(trial_each(b, "band-lapack", must_be_the_line) +
                             trial_each(b, "superlu", must_be_the_line),
                         4);
    }
}

ON_BOTH(tridiagonal_solvers_decline_other_matrices) {
    assert_int_equal(trial_each(trial_open("solve n=4 data=%s", HOME), "tridiagonal-*", must_pass),
                     0);
    HAS(why.message, "not tridiagonal");
}

static int64_t watched;
static double lowest, highest;

static void must_be_far_off(const bench *b, const char *candidate, gt_status status,
                            const gt_verdict *verdict) {
    REQUIRE(status == GT_WRONG && verdict->error <= verdict->tolerance,
            "%s has status %d and residual %g", candidate, status, verdict->error);
    HAS(why.message, "x is off by");
    REQUIRE(x_at(b, watched) >= lowest && x_at(b, watched) <= highest, "%s has %g", candidate,
            x_at(b, watched));
}

ON_BOTH(single_precision_bicgstab_fails_on_the_rod) {
    watched = 0, lowest = 4.1, highest = 4.3;
    assert_true(
        trial_each(
            trial_open("solve matrix=rod n=11 dtype=f32 tol=1e-3 max_error=0.01 data=%s", HOME),
            "bicgstab-*:precond=none", must_be_far_off) >= 2);
    watched = 50000, lowest = -1e-3, highest = 1e-3;
    assert_true(
        trial_each(
            trial_open("solve matrix=rod n=100000 dtype=f32 tol=1e-3 max_error=0.01 data=%s", HOME),
            "bicgstab-*:precond=none", must_be_far_off) >= 2);
}

static void must_stop_near_a_thousand(const bench *b, const char *candidate, gt_status status,
                                      const gt_verdict *verdict) {
    must_be_far_off(b, candidate, status, verdict);
    NEAR(gt_metrics_get(&verdict->metrics, "iterations"), 1000, 20);
    NEAR(gt_metrics_get(&verdict->metrics, "forward_error"), 0.99, 0.01);
}

static void must_be_right_or_say_not(const bench *b, const char *candidate, gt_status status,
                                     const gt_verdict *verdict) {
    (void)b;
    const double error = gt_metrics_get(&verdict->metrics, "forward_error");
    REQUIRE(status == GT_OK ? error <= 0.01
                            : status == GT_FAILED || (status == GT_WRONG && error > 0.01),
            "%s has status %d and error %g", candidate, status, error);
}

ON_BOTH(a_small_residual_is_wrong_once_max_error_is_set) {
    watched = 50000, lowest = highest = 0;
    bench *b = trial_open("solve matrix=%s tol=1e-3 max_error=0.01 data=%s",
                          write_tridiagonal_file("long.mtx", 100000, -1, 2, -1), HOME);
    assert_true(trial_each(b, on_gpu ? "cg-*:precond=none" : "cg-cpu:precond=none:threads=one",
                           must_stop_near_a_thousand) >= 1);
    b = trial_open("solve matrix=%s tol=1e-2 max_error=0.01 data=%s",
                   write_tridiagonal_file("short.mtx", 1000, -1, 2, -1), HOME);
    assert_true(trial_each(b, "*", must_be_right_or_say_not) >= 20);
}

TEST(a_sweep_warns_of_a_winner_with_a_large_error) {
    HOST(0, "gputune sweep solve matrix=rod n=3000 tol=1e-2 --variants cg-cpu:threads=one --db "
            "warn.db");
    HAS(printed, "forward_error=0.9");
    HAS(printed, "but x is off by 0.9");
    HOST(0, "gputune sweep solve matrix=rod n=3000 tol=1e-2 max_error=1e-3 --variants "
            "cg-cpu:threads=one,tridiagonal-lapack:form=lu --db warn.db");
    LACKS(printed, "warning");
    SELECTS("cg-cpu|wrong|0 tridiagonal-lapack|ok|1", "warn.db",
            "SELECT DISTINCT variant, status, winner FROM results WHERE case_key LIKE "
            "'%%max_error%%' ORDER BY 1");
    HOST(2, "gputune sweep solve max_error=1e-3 --db warn.db");
    HAS(complained, "needs a known solution");
}

ON_BOTH(every_regular_public_matrix_is_solved) {
    static const char *const names[] = {"1138_bus",
                                        "494_bus",
                                        "bayer10",
                                        "bcsstk03",
                                        "bcsstk13",
                                        "bcsstk16_conv",
                                        "cage5",
                                        "gr_30_30",
                                        "nos3_hdr",
                                        "sherman5",
                                        "tumorAntiAngiogenesis_2",
                                        "watt_2",
                                        "west0479"};
    for (size_t i = 0; i < COUNT(names); i++) {
        EITHER(0, "gputune run solve matrix=%s/%s.mtx -o x.mtx", need_data("matrices"), names[i]);
        HAS(printed, "passed the check");
    }
}

ON_BOTH(a_singular_system_with_no_solution_is_bad_news) {
    write_coordinate_file("a.mtx", 3, (double[]){1, 2, 3, 2, 4, 6, 1, 0, 1});
    write_array_file("b.mtx", 3, 1, (double[]){1, 0, 0});
    EITHER(1, "gputune run solve matrix=a.mtx rhs=b.mtx -o none.mtx; status=$?; test ! -e none.mtx "
              "&& exit $status");
    HAS(complained, "the matrix is singular");
}

/* The first three rows share two columns, and no row or column is empty. */
TEST(superlu_is_not_given_a_pattern_that_is_singular) {
    write_coordinate_file("a.mtx", 4, (double[]){1, 2, 0, 0, 3, 1, 0, 0, 0, 5, 0, 0, 1, 0, 2, 7});
    HOST(1, "gputune run solve matrix=a.mtx --variant superlu -o x.mtx");
    HAS(complained, "leaves row 3 no column of its own");
    /* Here the last row has one only if both before it give theirs up. */
    write_coordinate_file("a.mtx", 3, (double[]){1, 2, 0, 0, 3, 1, 4, 0, 0});
    HOST(0, "gputune run solve matrix=a.mtx --variant superlu -o x.mtx");
}

RUN_TESTS(BOTH(direct_solvers_give_the_rods_straight_line),
          BOTH(tridiagonal_solvers_decline_other_matrices),
          BOTH(single_precision_bicgstab_fails_on_the_rod),
          BOTH(a_small_residual_is_wrong_once_max_error_is_set),
          CASE(a_sweep_warns_of_a_winner_with_a_large_error),
          BOTH(every_regular_public_matrix_is_solved),
          BOTH(a_singular_system_with_no_solution_is_bad_news),
          CASE(superlu_is_not_given_a_pattern_that_is_singular))
