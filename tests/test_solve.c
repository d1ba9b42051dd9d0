/* Every test of the solvers runs on the CPU, and again on the GPU. */
#include "tests/support/trial.h"
#include "variants/solve/solve.h"

typedef struct side {
    const char *home, *all, *cg, *bicgstab;
} side;

static const side cpu = {"host", "*-cpu", "cg-cpu", "bicgstab-cpu"},
                  card = {"device", "*", "cg-*", "bicgstab-*"};

/* A 2 x 2 system, the matrix by columns. */
static bench *open_system(const side *on, const char *matrix, const char *rhs, const char *axes) {
    char text[256];
    snprintf(text, sizeof text, "%%%%MatrixMarket matrix array real general\n2 2\n%s\n", matrix);
    write_file("a.mtx", text);
    snprintf(text, sizeof text, "%%%%MatrixMarket matrix array real general\n2 1\n%s\n", rhs);
    write_file("b.mtx", text);
    return trial_open("solve matrix=a.mtx rhs=b.mtx data=%s %s", on->home, axes);
}

static double x_at(const bench *b, int i) {
    const gt_operand *x = &b->inputs.answer[SOLVE_X];
    return gt_real_at(x->data[GT_VALUES], gt_dtype_is_single(x->dtype), i);
}

static const char *expected_failure;

static void must_fail(const bench *b, const char *candidate, gt_status status,
                      const gt_verdict *verdict) {
    (void)b;
    REQUIRE(status == GT_FAILED && verdict->error > verdict->tolerance,
            "%s has status %d and error %g: %s", candidate, status, verdict->error, why.message);
    HAS(why.message, expected_failure);
    HAS(why.message, "true residual");
}

ON_BOTH(grids_are_solved) {
    const side *on = on_gpu ? &card : &cpu;
    static const char *const grids[] = {"poisson2d n=1", "poisson2d n=24", "poisson3d n=7",
                                        "convection2d n=19"};
    for (size_t i = 0; i < COUNT(grids); i++) {
        assert_true(trial_each(trial_open("solve matrix=%s data=%s", grids[i], on->home), on->all,
                               must_pass) >= 4);
        assert_true(trial_each(trial_open("solve matrix=%s dtype=f32 data=%s", grids[i], on->home),
                               on->all, must_pass) >= 4);
    }
}

ON_BOTH(cg_declines_what_is_not_symmetric) {
    const side *on = on_gpu ? &card : &cpu;
    assert_int_equal(trial_each(trial_open("solve matrix=convection2d n=5 data=%s", on->home),
                                on->cg, must_pass),
                     0);
    HAS(why.message, "CG needs a symmetric matrix, and row 1 differs");
    assert_int_equal(
        trial_each(open_system(on, "4\n0\n1\n4", "1\n1", "dtype=f64"), on->cg, must_pass), 0);
    assert_true(trial_each(open_system(on, "4\n1\n1.0000000000000002\n4", "1\n2", "dtype=f64"),
                           on->cg, must_pass) >= 4);
}

ON_BOTH(a_drifted_residual_is_not_success) {
    const side *on = on_gpu ? &card : &cpu;
    expected_failure = "not converged";
    assert_true(trial_each(open_system(on, "1\n1\n1\n1.00000095367431640625", "0.1\n0.7",
                                       "dtype=f32 tol=1e-6"),
                           on->cg, must_fail) >= 4);
}

static void must_give_two_and_minus_one(const bench *b, const char *candidate, gt_status status,
                                        const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    NEAR(x_at(b, 0), 2, 1e-14);
    NEAR(x_at(b, 1), -1, 1e-14);
}

ON_BOTH(converging_at_a_half_step_gives_no_nan) {
    const side *on = on_gpu ? &card : &cpu;
    assert_true(trial_each(open_system(on, "4\n0\n0\n4", "8\n-4", "dtype=f64"), on->all,
                           must_give_two_and_minus_one) >= 8);
}

ON_BOTH(a_breakdown_is_reported) {
    const side *on = on_gpu ? &card : &cpu;
    expected_failure = "breakdown";
    /* Jacobi declines the zero diagonal, which leaves the candidates with no preconditioner. */
    assert_true(
        trial_each(open_system(on, "0\n1\n1\n0", "1\n0", "dtype=f64"), on->all, must_fail) >= 4);
}

static void must_give_zero_at_once(const bench *b, const char *candidate, gt_status status,
                                   const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    NEAR(fabs(x_at(b, 0)) + fabs(x_at(b, 1)) + gt_metrics_get(&verdict->metrics, "iterations"), 0,
         0);
}

ON_BOTH(a_zero_right_hand_side_takes_no_iterations) {
    const side *on = on_gpu ? &card : &cpu;
    assert_true(trial_each(open_system(on, "4\n1\n1\n3", "0\n0", "dtype=f64"), on->all,
                           must_give_zero_at_once) >= 8);
}

ON_BOTH(the_scale_of_the_system_does_not_matter) {
    const side *on = on_gpu ? &card : &cpu;
    assert_true(trial_each(open_system(on, "4e14\n1e14\n1e14\n3e14", "1e25\n2e25", "dtype=f32"),
                           on->all, must_pass) >= 8);
    assert_true(trial_each(open_system(on, "4e-9\n1e-9\n1e-9\n3e-9", "1e-25\n2e-25", "dtype=f32"),
                           on->all, must_pass) >= 8);
}

ON_BOTH(running_out_of_iterations_is_a_failure) {
    const side *on = on_gpu ? &card : &cpu;
    expected_failure = "max_iterations";
    assert_true(trial_each(trial_open("solve n=24 max_iterations=5 data=%s", on->home), on->all,
                           must_fail) >= 8);
    HAS(why.message, "after 5 iterations");
}

static void must_take_as_many_as_scipy(const bench *b, const char *candidate, gt_status status,
                                       const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    NEAR(gt_metrics_get(&verdict->metrics, "iterations"), 313, 16);
}

ON_BOTH(plain_cg_on_bcsstk16_takes_the_known_iterations) {
    const side *on = on_gpu ? &card : &cpu;
    char pattern[64];
    snprintf(pattern, sizeof pattern, "%s:precond=none", on->cg);
    assert_true(trial_each(trial_open("solve matrix=%s data=%s",
                                      need_data("matrices/bcsstk16_conv.mtx"), on->home),
                           pattern, must_take_as_many_as_scipy) >= 2);
}

static void claim_too_much(const bench *b, const char *candidate, gt_status status,
                           const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    double *x = b->inputs.answer[SOLVE_X].data[GT_VALUES];
    x[3] += 1e-6;
    REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG, "the tolerance 1e-08");
    x[3] = NAN;
    REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG, "NaN");
}

TEST(the_check_does_not_take_a_solvers_word) {
    assert_int_equal(trial_each(trial_open("solve n=8 data=host"), "cg-cpu", claim_too_much), 4);
}

static double entry_of(const gt_operand *a, int row, int column) {
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    for (int i = starts[row]; i < starts[row + 1]; i++)
        if (columns[i] == column) return ((const double *)a->data[GT_VALUES])[i];
    return 0;
}

TEST(the_grids_are_the_standard_stencils) {
    const gt_operand *a = trial_open("solve matrix=poisson2d n=3 data=host")->inputs.answer;
    static const double centre[] = {0, -1, 0, -1, 4, -1, 0, -1, 0},
                        edge[] = {0, -1, 4, 0, 0, -1, 0, 0, 0};
    assert_int_equal(a->nonzeros, 33);
    for (int j = 0; j < 9; j++) {
        NEAR(entry_of(a, 4, j), centre[j], 0);
        NEAR(entry_of(a, 2, j), edge[j], 0);
    }
    a = trial_open("solve matrix=poisson3d n=3 data=host")->inputs.answer;
    assert_int_equal(((int32_t *)a->data[GT_ROW_STARTS])[27], 135);
    NEAR(entry_of(a, 13, 22), -1, 0);
    NEAR(entry_of(a, 13, 13), 6, 0);
}

RUN_TESTS(BOTH(grids_are_solved), BOTH(cg_declines_what_is_not_symmetric),
          BOTH(a_drifted_residual_is_not_success), BOTH(converging_at_a_half_step_gives_no_nan),
          BOTH(a_breakdown_is_reported), BOTH(a_zero_right_hand_side_takes_no_iterations),
          BOTH(the_scale_of_the_system_does_not_matter),
          BOTH(running_out_of_iterations_is_a_failure),
          BOTH(plain_cg_on_bcsstk16_takes_the_known_iterations),
          CASE(the_check_does_not_take_a_solvers_word), CASE(the_grids_are_the_standard_stencils))
