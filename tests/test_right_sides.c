/* solve with several right-hand sides, and from a guess. */
#include "tests/support/fixture.h"
#include "tests/support/matrix.h"
#include "tests/support/shell.h"
#include "tests/support/table.h"
#include "variants/solve/solve.h"

#include <cuda_runtime_api.h>

enum { N = 60, K = 3 };

/* The second is zero. Every entry is a small integer, so each b is exact. */
static double solution(int row, int column) { return column == 1 ? 0 : (row + column) % 7 - 3; }

static double right_side(int row, int column) {
    return 3 * solution(row, column) - (row > 0 ? solution(row - 1, column) : 0) -
           (row < N - 1 ? solution(row + 1, column) : 0);
}

static const char *write_columns(const char *path, int columns, double (*entry)(int, int)) {
    double values[N * K];
    for (int i = 0; i < N * columns; i++) values[i] = entry(i / columns, i % columns);
    return write_array_file(path, N, columns, values);
}

static fixture *open_system(bool on_gpu, int columns, const char *axes) {
    return open_fixture("solve matrix=%s rhs=%s data=%s %s",
                        write_tridiagonal_file("a.mtx", N, -1, 3, -1),
                        write_columns("b.mtx", columns, right_side), HOME, axes);
}

static void must_be_right(const fixture *b, const char *candidate, gt_status status,
                          const gt_verdict *verdict) {
    const gt_operand *x = &b->inputs.answer[SOLVE_X];
    must_pass(b, candidate, status, verdict);
    for (int i = 0; i < N * vector_count(x); i++)
        NEAR(real_in(x, i), solution(i % N, i / N), x->dtype == GT_F32 ? 2e-2 : 1e-6);
}

ON_BOTH(every_variant_solves_each_column_of_a_file) {
    assert_true(try_each(open_system(on_gpu, K, "dtype=f64"), "*", must_be_right) >= 20);
    assert_true(try_each(open_system(on_gpu, K, "dtype=f32"), "*", must_be_right) >= 20);
}

static void must_differ(const fixture *b, const char *candidate, gt_status status,
                        const gt_verdict *verdict) {
    const gt_operand *x = &b->inputs.answer[SOLVE_X];
    must_pass(b, candidate, status, verdict);
    assert_int_equal(x->shape[0], 4);
    assert_true(fabs(real_in(x, 3) - real_in(x, 3 * x->shape[1] + 3)) > 1e-3);
}

ON_BOTH(generated_right_hand_sides_differ) {
    static const char *const systems[] = {"n=5", "n=5 rhs=ones", "matrix=rod n=9"};
    for (size_t i = 0; i < COUNT(systems); i++)
        assert_true(try_each(open_fixture("solve %s columns=4 data=%s", systems[i], HOME),
                             "multifrontal-*", must_differ) >= 4);
}

static int steps_taken;
static int64_t vectors_seen;

static gt_status count_vectors(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)plan, (void)error;
    steps_taken++;
    vectors_seen += vector_count(&operands[SOLVE_B]);
    return GT_OK;
}

TEST(only_a_variant_that_takes_stacks_is_given_every_column_at_once) {
    const fixture *b = open_system(false, K, "dtype=f64");
    for (int takes_stacks = 0; takes_stacks < 2; takes_stacks++) {
        const gt_variant counter = {.name = "counter",
                                    .kind = GT_CPU,
                                    .flags = takes_stacks ? GT_TAKES_STACKS : 0,
                                    .run = count_vectors};
        gt_plan *plan = NULL;
        vectors_seen = steps_taken = 0;
        OK(gt_plan_create(b->spec, &(gt_candidate){.variant = &counter}, b->arena.operands, NULL,
                          &plan, &why));
        OK(gt_plan_run(plan, b->arena.operands, &why));
        OK(gt_plan_destroy(plan, &why));
        assert_int_equal(steps_taken, takes_stacks ? 1 : K);
        assert_int_equal(vectors_seen, K);
    }
}

TEST(a_wrong_or_failed_column_is_named) {
    gt_verdict verdict;
    fixture *b = open_system(false, K, "dtype=f64");
    assert_int_equal(try_each(b, "superlu:ordering=colamd", must_be_right), 1);
    double *last = (double *)b->inputs.answer[SOLVE_X].data[GT_VALUES] + (ptrdiff_t)2 * N;
    int32_t(*info)[INFO_SIZE] = b->inputs.answer[SOLVE_INFO].data[GT_VALUES];
    last[5] += 0.1;
    REFUSED(inputs_check(&b->inputs, 0, &verdict, &why), GT_WRONG, "right-hand side 3: x is off");
    last[5] = NAN;
    REFUSED(inputs_check(&b->inputs, 0, &verdict, &why), GT_WRONG, "NaN");
    info[1][INFO_STOP] = STOP_LIMIT;
    REFUSED(inputs_check(&b->inputs, 0, &verdict, &why), GT_FAILED, "right-hand side 2: not conv");
}

/* CG reaches only a zero right-hand side, so the one that fails is the last, and then the first. */
TEST(a_tuned_plan_falls_back_when_any_column_fails) {
    gt_tuned *plan = NULL;
    fixture *b = open_system(false, K, "max_iterations=4");
    gt_operand *operands = b->arena.operands;
    const gt_table *table =
        table_of(builtins(), ENTRY("solve", "solve", "'data': 'host'", "",
                                   CHOICE("cg-cpu", "precond=none:threads=one", 1),
                                   CHOICE("superlu", "ordering=colamd", 2)));
    for (int zeroed = 0; zeroed < K; zeroed += 2) {
        OK(fixture_load(b, 0, &why));
        memset(vector_at(&operands[SOLVE_B], zeroed).data[GT_VALUES], 0, N * sizeof(double));
        OK(gt_tuned_create(builtins(), table, b->spec, operands, NULL, &plan, &why));
        OK(gt_tuned_prepare(plan, operands, &why));
        HAS(gt_tuned_name(plan), "cg-cpu");
        OK(gt_tuned_run(plan, operands, &why));
        HAS(gt_tuned_name(plan), "superlu");
        for (int i = 0; i < N * K; i++)
            NEAR(real_in(&operands[SOLVE_X], i), i / N == zeroed ? 0 : solution(i % N, i / N),
                 1e-9);
        OK(gt_tuned_destroy(plan, &why));
    }
}

/* The direct solvers tell the plan how they ended, so that it need not read `info` back. */
TEST(a_guarded_plan_knows_that_one_column_of_a_block_failed) {
    need_gpu();
    gt_candidate candidate;
    gt_plan *plan = NULL;
    const fixture *b = open_system(true, K, "dtype=f64");
    const gt_operand *operands = b->arena.operands;
    OK(gt_registry_find_candidate(builtins(), gt_case_op(b->spec), "multifrontal-device",
                                  &candidate, &why));
    OK(gt_plan_create(b->spec, &candidate, operands, b->card->stream, &plan, &why));
    OK(gt_plan_guard(plan, &why));
    OK(gt_plan_prepare(plan, operands, &why));
    for (int spoilt = 0; spoilt < 2 * K; spoilt++) {
        const double value = spoilt % 2 ? 1 : NAN;
        assert_int_equal(cudaMemcpy(vector_at(&operands[SOLVE_B], spoilt / 2).data[GT_VALUES],
                                    &value, sizeof value, cudaMemcpyDefault),
                         cudaSuccess);
        assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
        OK(gt_plan_run(plan, operands, &why));
        assert_int_equal(gt_plan_has_failed(plan), isnan(value) != 0);
    }
    OK(gt_plan_destroy(plan, &why));
}

TEST(operands_that_do_not_stack_alike_are_refused) {
    gt_tuned *plan = NULL;
    gt_operand operands[SOLVE_GUESS + 1];
    write_columns("x.mtx", K, solution);
    const fixture *b = open_system(false, K, "guess=x.mtx");
    for (int i = SOLVE_B; i <= SOLVE_GUESS; i++) {
        memcpy(operands, b->arena.operands, sizeof operands);
        operands[i] = vector_at(&operands[i], 0);
        REFUSED(gt_tuned_create(builtins(), NULL, b->spec, operands, NULL, &plan, &why), GT_INVALID,
                i == SOLVE_GUESS ? "the guess must have the shape" : "b and x are k x n");
    }
}

TEST(a_tuned_plan_checks_each_pattern_that_it_is_given) {
    gt_tuned *plan = NULL;
    const fixture *b = open_system(false, 1, "dtype=f64");
    const gt_operand *operands = b->arena.operands;
    OK(gt_tuned_create(builtins(), NULL, b->spec, operands, NULL, &plan, &why));
    ((int32_t *)operands[SOLVE_A].data[GT_COLUMNS])[4] = N;
    REFUSED(gt_tuned_prepare(plan, operands, &why), GT_INVALID, "row 1 of a: columns must");
    REFUSED(gt_tuned_run(plan, operands, &why), GT_INVALID, "not prepared");
    OK(gt_tuned_destroy(plan, &why));
}

static double iterations[256];
static int seen;

static void note_iterations(const fixture *b, const char *candidate, gt_status status,
                            const gt_verdict *verdict) {
    must_be_right(b, candidate, status, verdict);
    iterations[seen++] = gt_metrics_get(&verdict->metrics, "iterations");
}

/* Of all the iterative candidates together. */
static double iterations_from(bool on_gpu, int columns, double (*guess)(int, int)) {
    static const char *const patterns[] = {"cg-*", "bicgstab-*", "gmres-*", "mixed"};
    double total = 0;
    seen = 0;
    if (guess) write_columns("guess.mtx", columns, guess);
    fixture *b = open_system(on_gpu, columns, guess ? "guess=guess.mtx" : "dtype=f64");
    for (size_t i = 0; i < COUNT(patterns); i++) try_each(b, patterns[i], note_iterations);
    assert_true(seen >= 16);
    for (int i = 0; i < seen; i++) total += iterations[i];
    return total;
}

static double nearly(int row, int column) { return solution(row, column) + 1e-6 * (row % 3); }
static double far_off(int row, int column) { return 1e300 * (row % 2 + column + 1); }

/* A guess for the zero right-hand side is never the answer. */
ON_BOTH(a_near_guess_saves_iterations_and_a_bad_one_is_dropped) {
    for (int columns = 1; columns <= K; columns += K - 1) {
        const double from_zero = iterations_from(on_gpu, columns, NULL);
        NEAR(iterations_from(on_gpu, columns, solution), 0, 0);
        assert_in_range(iterations_from(on_gpu, columns, nearly), 1, from_zero / 2);
        NEAR(iterations_from(on_gpu, columns, far_off), from_zero, 0.05 * from_zero);
    }
    assert_true(try_each(open_system(on_gpu, K, "guess=guess.mtx"), "*", must_be_right) >= 20);
}

/* Rows with a penalty make the residual of this guess tiny, though it is wrong everywhere else. */
ON_BOTH(a_guess_with_a_small_residual_must_still_be_right) {
    write_coordinate_file("a.mtx", 3, BY_ROWS(1e14, -1, 0, -1, 2, -1, 0, -1, 2));
    write_array_file("b.mtx", 3, 1, BY_ROWS(1e14, 0, 1));
    write_array_file("guess.mtx", 3, 1, BY_ROWS(1, 0.9, 0.8));
    fixture *b = open_fixture("solve matrix=a.mtx rhs=b.mtx guess=guess.mtx data=%s", HOME);
    assert_true(try_each(b, "cg-*:precond=jacobi", must_pass) >= 2);
    NEAR(real_in(&b->inputs.answer[SOLVE_X], 2), 1, 1e-4);
}

TEST(the_answer_has_a_column_for_each_and_can_be_the_next_guess) {
    static const char *const files[] = {"x.mtx", "x.npy", "x.npz:x"};
    gt_operand x;
    write_tridiagonal_file("a.mtx", N, -1, 3, -1);
    write_columns("b.mtx", K, right_side);
    for (size_t i = 0; i < COUNT(files); i++) {
        HOST(0, "gputune run solve matrix=a.mtx rhs=b.mtx -o %.5s", files[i]);
        HOST(0, "gputune run solve matrix=a.mtx rhs=b.mtx guess=%s --variant cg-cpu -o y.mtx",
             files[i]);
        HAS(printed, "iterations=0");
    }
    OK(gt_matrix_market_read("y.mtx", &x, &why));
    assert_true(x.shape[0] == N && x.shape[1] == K);
    const int32_t *starts = x.data[GT_ROW_STARTS], *columns = x.data[GT_COLUMNS];
    assert_true(x.nonzeros > N);
    for (int row = 0; row < N; row++)
        for (int32_t i = starts[row]; i < starts[row + 1]; i++)
            NEAR(real_in(&x, i), solution(row, columns[i]), 1e-9);
    gt_matrix_market_free(&x);
    HOST(0, "gputune sweep solve matrix=a.mtx rhs=b.mtx guess=x.mtx --variants cg-cpu --db s.db");
    SELECTS("ok|4", "s.db", "SELECT status, count(*) FROM results GROUP BY status");
}

/* The second inputs must be about as easy, and still not solved by copying the guess. */
TEST(a_sweep_keeps_the_worth_of_a_guess_and_its_table_tells_the_cases_apart) {
    gt_verdict verdict;
    HOST(0, "gputune run solve n=40 -o x.npy");
    HOST(0, "gputune sweep solve n=40 max_iterations=30 guess=x.npy --variants cg-cpu --db g.db && "
            "gputune sweep solve n=40 max_iterations=30 --variants superlu --db g.db && "
            "gputune table --db g.db -o g.json");
    SELECTS("ok", "g.db", "SELECT DISTINCT status FROM results");
    HOST(0, "gputune table --table g.json --explain solve n=40 guess=x.npy");
    HAS(printed, "pick:        cg-cpu");
    HOST(0, "gputune table --table g.json --explain solve n=40");
    HAS(printed, "pick:        superlu");

    fixture *b = open_fixture("solve n=40 guess=x.npy data=host");
    OK(fixture_load(b, 1, &why));
    const gt_operand *answer = b->inputs.answer;
    memcpy(answer[SOLVE_X].data[GT_VALUES], answer[SOLVE_GUESS].data[GT_VALUES],
           gt_operand_bytes(&answer[SOLVE_X]));
    memset(answer[SOLVE_INFO].data[GT_VALUES], 0, gt_operand_bytes(&answer[SOLVE_INFO]));
    REFUSED(inputs_check(&b->inputs, 1, &verdict, &why), GT_WRONG, "the residual is");
}

TEST(files_that_do_not_fit_are_refused) {
    write_tridiagonal_file("a.mtx", N, -1, 3, -1);
    write_columns("b.mtx", K, right_side);
    write_columns("x.mtx", 2, solution);
    write_array_file("rows.mtx", 2, N, (double[2 * N]){1});
    HOST(2, "gputune run solve matrix=a.mtx rhs=b.mtx guess=x.mtx -o y.mtx");
    HAS(complained, "it is 60 x 2, and x is 60 x 3");
    HOST(2, "gputune run solve matrix=a.mtx rhs=rows.mtx -o y.mtx");
    HAS(complained, "it is 2 x 60, and the matrix needs a vector of 60, or one in each column");
    write_array_file("vast.mtx", N, 2, (double[2 * N]){1, 1e280});
    HOST(2, "gputune run solve matrix=a.mtx rhs=vast.mtx -o y.mtx");
    HAS(complained, "vast.mtx: the right-hand side has a norm over 1e+274");
    HOST(2, "gputune run solve matrix=%s -o y.mtx",
         write_tridiagonal_file("c.mtx", N, 0, 1e274, 0));
    HAS(complained, "A times ones: the right-hand side has a norm over");
    HOST(2, "gputune run solve matrix=a.mtx guess=given -o y.mtx");
    HAS(complained, "name a file");
}

RUN_TESTS(CASE(a_guarded_plan_knows_that_one_column_of_a_block_failed),
          BOTH(every_variant_solves_each_column_of_a_file), BOTH(generated_right_hand_sides_differ),
          CASE(only_a_variant_that_takes_stacks_is_given_every_column_at_once),
          CASE(a_wrong_or_failed_column_is_named),
          CASE(a_tuned_plan_falls_back_when_any_column_fails),
          CASE(operands_that_do_not_stack_alike_are_refused),
          CASE(a_tuned_plan_checks_each_pattern_that_it_is_given),
          BOTH(a_near_guess_saves_iterations_and_a_bad_one_is_dropped),
          BOTH(a_guess_with_a_small_residual_must_still_be_right),
          CASE(the_answer_has_a_column_for_each_and_can_be_the_next_guess),
          CASE(a_sweep_keeps_the_worth_of_a_guess_and_its_table_tells_the_cases_apart),
          CASE(files_that_do_not_fit_are_refused))
