/* Answers that are really right: the rod, loose tolerances, and the matrices that need a direct
 * solver. */
#include "tests/support/fixture.h"
#include "tests/support/matrix.h"
#include "tests/support/shell.h"
#include "variants/solve/solve.h"

static double x_at(const fixture *b, int64_t i) { return real_in(&b->inputs.answer[SOLVE_X], i); }

static void must_be_the_line(const fixture *b, const char *candidate, gt_status status,
                             const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    const int64_t n = b->inputs.answer[SOLVE_X].shape[0];
    for (int64_t i = 0; i < n; i++) NEAR(x_at(b, i), 150 - 107 * (double)i / (double)(n - 1), 2e-4);
}

ON_BOTH(direct_solvers_give_the_rods_straight_line) {
    static const int sizes[] = {2, 11, 100000};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        fixture *b = open_fixture("solve matrix=rod n=%d max_error=1e-6 data=%s", sizes[i], HOME);
        assert_true(try_each(b, "tridiagonal-*", must_be_the_line) >= (on_gpu ? 3 : 2));
        assert_int_equal(try_each(b, "band-lapack", must_be_the_line) +
                             try_each(b, "superlu", must_be_the_line),
                         4);
    }
}

ON_BOTH(tridiagonal_solvers_decline_other_matrices) {
    assert_int_equal(try_each(open_fixture("solve n=4 data=%s", HOME), "tridiagonal-*", must_pass),
                     0);
    HAS(why.message, "not tridiagonal");
}

static int passes;

static void must_be_near_the_line(const fixture *b, const char *candidate, gt_status status,
                                  const gt_verdict *verdict) {
    (void)verdict;
    REQUIRE(status == GT_OK || status == GT_FAILED, "%s: %s", candidate, why.message);
    passes += status == GT_OK;
    for (int i = 0; i < 11 && status == GT_OK; i++) NEAR(x_at(b, i), 150 - 10.7 * i, 3.5);
}

/* Stopping at this residual leaves BiCGSTAB with 4.2 for the first element, and not 150. */
ON_BOTH(a_loose_tolerance_does_not_end_a_solve_whose_x_is_wrong) {
    passes = 0;
    try_each(open_fixture("solve matrix=rod n=11 dtype=f32 tol=1e-3 max_error=0.01 data=%s", HOME),
             "*", must_be_near_the_line);
    assert_true(passes >= 15);
}

static void must_be_near_ones(const fixture *b, const char *candidate, gt_status status,
                              const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    NEAR(x_at(b, 1500), 1, 0.1);
}

/* The residual falls under tol long before the ends have reached the middle. */
ON_BOTH(cg_goes_on_until_the_middle_of_a_long_chain_is_right) {
    fixture *b = open_fixture("solve matrix=%s tol=1e-2 data=%s",
                              write_tridiagonal_file("long.mtx", 3000, -1, 2, -1), HOME);
    assert_true(try_each(b, on_gpu ? "cg-device" : "cg-cpu:threads=one", must_be_near_ones) >= 2);
}

TEST(max_error_sets_the_error_allowed_whether_or_not_the_solution_is_known) {
    HOST(0, "gputune sweep solve n=40 tol=1e-2 max_error=1e-12,1 --variants "
            "cg-cpu:precond=none:threads=one --db most.db && gputune sweep solve n=40 tol=1e-2 "
            "--variants cg-cpu:precond=none:threads=one --db most.db");
    SELECTS("1.0e-12 0.01 0.1", "most.db",
            "SELECT tolerance FROM results WHERE winner AND error <= tolerance ORDER BY 1");
    HOST(2, "gputune sweep solve dtype=f32 max_error=1e-9 --db most.db");
    HAS(complained, "max_error=1e-07 is within reach");
    HOST(0, "gputune run solve n=20 dtype=f32 max_error=1e-7 -o x.mtx");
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
          BOTH(a_loose_tolerance_does_not_end_a_solve_whose_x_is_wrong),
          BOTH(cg_goes_on_until_the_middle_of_a_long_chain_is_right),
          CASE(max_error_sets_the_error_allowed_whether_or_not_the_solution_is_known),
          BOTH(every_regular_public_matrix_is_solved),
          BOTH(a_singular_system_with_no_solution_is_bad_news),
          CASE(superlu_is_not_given_a_pattern_that_is_singular))
