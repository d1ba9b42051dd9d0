/* The sparse direct solvers, on systems whose solution is known: ours, and cuDSS if it is there. */
#include "tests/support/fixture.h"
#include "tests/support/matrix.h"
#include "variants/solve/solve.h"

#include <cuda_runtime_api.h>
#include <signal.h>

enum { N = 400 };

#define OURS (on_gpu ? "multifrontal-device" : "multifrontal-cpu")

static double a[N * N];
static uint64_t state_of_draws;

static int draw(int below) {
    state_of_draws = state_of_draws * 6364136223846793005U + 1442695040888963407U;
    return (int)((state_of_draws >> 33) % (uint64_t)below);
}

static double solution(int i) { return i % 7 - 3; }

/* The entries are small integers times powers of two, so b is exact. */
static fixture *open_system(bool on_gpu, const char *axes) {
    double b[N] = {0};
    for (int i = 0; i < N * N; i++) b[i / N] += a[i] * solution(i % N);
    return open_fixture("solve matrix=%s rhs=%s data=%s %s", write_coordinate_file("a.mtx", N, a),
                        write_array_file("b.mtx", N, 1, b), HOME, axes);
}

/* A random graph on the first `rows` unknowns, with a dominant diagonal. */
static void fill_dominant(int seed, int rows, bool is_symmetric) {
    state_of_draws = (uint64_t)seed;
    memset(a, 0, sizeof a);
    for (int edge = 0; edge < 3 * rows; edge++) {
        const int i = draw(rows), j = draw(rows);
        a[i * N + j] = draw(9) - 4;
        if (is_symmetric) a[j * N + i] = a[i * N + j];
    }
    for (int i = 0; i < rows; i++) {
        a[i * N + i] = 1;
        for (int j = 0; j < rows; j++) a[i * N + i] += j == i ? 0 : fabs(a[i * N + j]);
    }
}

/* Constraints with a zero block. Each has so few neighbours that an ordering puts it first, where
 * its pivot is zero and must wait for a later front. */
static void fill_saddle_point(int seed) {
    enum { FREE = 280 };
    fill_dominant(seed, FREE, true);
    for (int i = FREE; i < N; i++) {
        const int own = 2 * (i - FREE), other = 2 * draw(FREE / 2) + 1;
        a[i * N + own] = a[own * N + i] = 2;
        a[i * N + other] = a[other * N + i] = -1;
    }
}

/* Hides the diagonal: the rows are shuffled, and scaled by up to 2^40 either way. */
static void shuffle_rows(void) {
    for (int i = N - 1; i > 0; i--) {
        const int other = draw(i), power = draw(81) - 40;
        for (int j = 0; j < N; j++) {
            const double moved = a[other * N + j];
            a[other * N + j] = a[i * N + j];
            a[i * N + j] = ldexp(moved, power);
        }
    }
}

static void must_be_right(const fixture *b, const char *candidate, gt_status status,
                          const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    for (int i = 0; i < N; i++) NEAR(real_in(&b->inputs.answer[SOLVE_X], i), solution(i), 1e-7);
}

/* Half of the candidates are Cholesky's, which decline all but a positive definite matrix. */
ON_BOTH(random_patterns_are_solved_in_every_form_that_suits_them) {
    const int each_form = on_gpu ? 4 : 2;
    const char *tight = "max_error=1e-10";
    for (int seed = 1; seed <= 3; seed++) {
        fill_dominant(seed, N, true);
        assert_int_equal(try_each(open_system(on_gpu, tight), OURS, must_be_right), 2 * each_form);
        fill_saddle_point(seed);
        assert_int_equal(try_each(open_system(on_gpu, tight), OURS, must_be_right), each_form);
        fill_dominant(seed, N, false);
        shuffle_rows();
        assert_int_equal(try_each(open_system(on_gpu, tight), OURS, must_be_right), each_form);
    }
}

/* Each column has its own solution and its own scale, and the fourth is zero. */
static double solution_in(int row, int column) {
    return column == 3 ? 0 : ldexp(solution(row + column + row * column % 5), column % 61 - 30);
}

static void must_be_right_in_each(const fixture *b, const char *candidate, gt_status status,
                                  const gt_verdict *verdict) {
    const gt_operand *x = &b->inputs.answer[SOLVE_X];
    must_pass(b, candidate, status, verdict);
    for (int i = 0; i < N * vector_count(x); i++)
        NEAR(real_in(x, i), solution_in(i % N, i / N),
             ldexp(x->dtype == GT_F32 ? 1e-3 : 1e-7, i / N % 61 - 30));
}

static fixture *open_block(bool on_gpu, int columns, const char *axes) {
    enum { MOST_COLUMNS = 267 };
    static double b[N * MOST_COLUMNS];
    memset(b, 0, sizeof b);
    for (int i = 0; i < N * N; i++)
        for (int column = 0; column < columns && a[i] != 0; column++)
            b[i / N * columns + column] += a[i] * solution_in(i % N, column);
    return open_fixture("solve matrix=%s rhs=%s data=%s %s", write_coordinate_file("a.mtx", N, a),
                        write_array_file("b.mtx", N, columns, b), HOME, axes);
}

/* On the device a group is 8 columns and a block 256, so these end within each, and just past it.
 */
ON_BOTH(each_column_of_a_block_is_solved) {
    static const int counts[] = {2, 8, 13, 257, 267};
    const int each_form = on_gpu ? 4 : 2;
    for (size_t i = 0; i < (on_gpu ? COUNT(counts) : 2); i++) {
        fill_saddle_point(1);
        assert_int_equal(
            try_each(open_block(on_gpu, counts[i], "max_error=1e-10"), OURS, must_be_right_in_each),
            each_form);
        fill_dominant(2, N, true);
        fixture *b = open_block(on_gpu, counts[i], "dtype=f32 max_error=1e-5");
        assert_int_equal(try_each(b, OURS, must_be_right_in_each), 2 * each_form);
        if (on_gpu) try_each(b, "cudss:ordering=amd", must_be_right_in_each);
    }
}

static void must_be_called_singular(const fixture *b, const char *candidate, gt_status status,
                                    const gt_verdict *verdict) {
    (void)b, (void)verdict;
    REQUIRE(status == GT_FAILED && strstr(why.message, "singular"), "%s: %s", candidate,
            why.message);
}

ON_BOTH(a_matrix_with_an_empty_column_is_singular) {
    fill_dominant(1, N, false);
    for (int i = 0; i < N; i++) a[i * N + 5] = 0;
    a[5 * N + 6] = 1;
    assert_true(try_each(open_system(on_gpu, "max_error=1"), OURS, must_be_called_singular) >= 2);
}

/* One constraint on the sum of many unknowns, whose own pivots are all too small beside it. */
TEST(pivots_that_would_make_one_dense_front_are_left_to_superlu) {
    enum { ROWS = 5000 };
    FILE *file = fopen("arrow.mtx", "we");
    assert_non_null(file);
    fprintf(file, "%%%%MatrixMarket matrix coordinate real symmetric\n%d %d %d\n", ROWS, ROWS,
            2 * ROWS - 2);
    for (int i = 1; i < ROWS; i++) fprintf(file, "%d %d 1e-3\n%d %d 1\n", i, i, ROWS, i);
    assert_int_equal(fclose(file), 0);
    fixture *b = open_fixture("solve matrix=arrow.mtx data=host");
    assert_int_equal(try_each(b, "multifrontal-cpu:form=lu", must_pass), 0);
    HAS(why.message, "too many pivots are too small");
    assert_int_equal(try_each(b, "superlu:ordering=colamd", must_pass), 1);
}

static void count_analyses(const char *stage, void *count) {
    *(int *)count += stage && strcmp(stage, "analysis") == 0;
}

static void copy(bool on_gpu, void *to, const void *from, size_t bytes) {
    if (on_gpu)
        assert_int_equal(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), cudaSuccess);
    else
        memcpy(to, from, bytes);
    if (on_gpu) assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
}

/* Requires that x is `factor` times the solution, in reverse if `is_reversed`. */
static void solve_again(bool on_gpu, gt_plan *plan, const gt_operand *operands, double factor,
                        bool is_reversed) {
    double x[N];
    OK(gt_plan_prepare(plan, operands, &why));
    OK(gt_plan_run(plan, operands, &why));
    if (on_gpu) assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
    copy(on_gpu, x, operands[SOLVE_X].data[GT_VALUES], sizeof x);
    for (int i = 0; i < N; i++) NEAR(x[is_reversed ? N - 1 - i : i], factor * solution(i), 1e-7);
}

/* Prepares one plan three times: as given, with A doubled, and with its columns in reverse. */
static int analyses_in_three_prepares(bool on_gpu, const char *name, const char *axes) {
    static double values[8 * N];
    static int32_t columns[8 * N];
    int analyses = 0;
    gt_candidate candidate;
    gt_plan *plan = NULL;
    fill_dominant(1, N, false);
    const fixture *b = open_system(on_gpu, axes);
    const gt_operand *operands = b->arena.operands, *matrix = &operands[SOLVE_A];
    OK(gt_registry_find_candidate(builtins(), gt_case_op(b->spec), name, &candidate, &why));
    OK(gt_plan_create(b->spec, &candidate, operands, b->card->stream, &plan, &why));
    gt_plan_watch_stages(plan, count_analyses, &analyses);
    solve_again(on_gpu, plan, operands, 1, false);
    for (int is_reversed = 0; is_reversed < 2; is_reversed++) {
        size_t count = 0;
        for (int i = 0; i < N * N; i++) {
            const double value = a[is_reversed ? i - i % N + N - 1 - i % N : i];
            if (value != 0) values[count] = 2 * value, columns[count++] = i % N;
        }
        copy(on_gpu, matrix->data[GT_VALUES], values, count * sizeof *values);
        copy(on_gpu, matrix->data[GT_COLUMNS], columns, count * sizeof *columns);
        solve_again(on_gpu, plan, operands, 0.5, is_reversed);
    }
    OK(gt_plan_destroy(plan, &why));
    return analyses;
}

ON_BOTH(the_analysis_is_kept_only_while_the_pattern_is_the_same) {
    const char *name = on_gpu ? "multifrontal-device:form=lu" : "multifrontal-cpu:form=lu";
    assert_int_equal(analyses_in_three_prepares(on_gpu, name, "max_error=1e-10 pattern=same"), 2);
    assert_int_equal(analyses_in_three_prepares(on_gpu, name, "max_error=1e-10"), 3);
}

static void ignore(int signal) { (void)signal; }

TEST(metis_leaves_the_callers_random_numbers_and_signals_alone) {
    struct sigaction before, after;
    fill_dominant(1, N, true);
    fixture *b = open_system(false, "max_error=1e-10");
    assert_int_equal(sigaction(SIGTERM, &(struct sigaction){.sa_handler = ignore}, &before), 0);
    srandom(7);
    const long expected = random();
    srandom(7);
    assert_int_equal(try_each(b, "multifrontal-cpu:ordering=metis", must_be_right), 2);
    assert_int_equal(random(), expected);
    assert_int_equal(sigaction(SIGTERM, &before, &after), 0);
    assert_true(after.sa_handler == ignore && !(after.sa_flags & (int)SA_RESETHAND));
}

static int passes;

static void must_be_right_or_fail(const fixture *b, const char *candidate, gt_status status,
                                  const gt_verdict *verdict) {
    if (status != GT_FAILED) must_be_right(b, candidate, status, verdict);
    passes += status == GT_OK;
}

TEST(cudss_is_right_or_fails_and_without_it_says_how_to_get_it) {
    need_gpu();
    fill_saddle_point(1);
    const int tried =
        try_each(open_system(true, "max_error=1e-10"), "cudss", must_be_right_or_fail);
    if (tried == 0) {
        HAS(why.message, "make cudss");
        return;
    }
    assert_true(passes >= 1);
    assert_int_equal(
        analyses_in_three_prepares(true, "cudss:form=lu", "max_error=1e-10 pattern=same"), 2);
}

RUN_TESTS(BOTH(each_column_of_a_block_is_solved),
          BOTH(random_patterns_are_solved_in_every_form_that_suits_them),
          BOTH(a_matrix_with_an_empty_column_is_singular),
          BOTH(the_analysis_is_kept_only_while_the_pattern_is_the_same),
          CASE(pivots_that_would_make_one_dense_front_are_left_to_superlu),
          CASE(metis_leaves_the_callers_random_numbers_and_signals_alone),
          CASE(cudss_is_right_or_fails_and_without_it_says_how_to_get_it))
