#include "variants/solve/inputs.h"

#include <gputune/matrix_market.h>
#include <gputune/random.h>

#include "variants/solve/grid.h"
#include "variants/solve/solve.h"
#include "variants/solve/structure.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct files {
    gt_operand matrix, rhs; /* as read; with no pointers where there is no file */
    double *b;              /* NULL where it is drawn at random */
} files;

static double row_times(const gt_operand *a, int64_t row,
                        double (*element)(uint64_t key, uint64_t index), uint64_t key) {
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    double sum = 0;
    for (int32_t i = starts[row]; i < starts[row + 1]; i++)
        sum += gt_real_at(a->data[GT_VALUES], gt_dtype_is_single(a->dtype), i) *
               element(key, (uint64_t)columns[i]);
    return sum;
}

static double one(uint64_t key, uint64_t index) {
    (void)key, (void)index;
    return 1;
}

/* Rounds to the case's dtype, so that what follows sees the numbers that the variants will. */
static gt_status round_to(gt_dtype dtype, double *values, int64_t count, const char *source,
                          gt_error *error) {
    double largest = 0;
    for (int64_t i = 0; i < count; i++) largest = fmax(largest, fabs(values[i]));
    if (dtype == GT_F32 && largest > 0 && largest < FLT_MIN)
        return GT_FAIL(error, GT_INVALID, "%s: its values are all too small for f32", source);
    for (int64_t i = 0; i < count; i++) {
        if (!(fabs(values[i]) <= (dtype == GT_F32 ? FLT_MAX : DBL_MAX)))
            return GT_FAIL(error, GT_INVALID, "%s: the value %g is too large for %s", source,
                           values[i], gt_dtype_name(dtype));
        if (dtype == GT_F32) values[i] = (float)values[i];
    }
    return GT_OK;
}

static gt_status read_real(const gt_case *spec, const char *axis, gt_operand *out,
                           gt_error *error) {
    const char *path = gt_case_text(spec, axis);
    GT_TRY(gt_matrix_market_read(path, out, error));
    if (out->dtype != GT_F64)
        return GT_FAIL(error, GT_INVALID, "%s: it is complex, and solve takes only real systems",
                       path);
    return round_to(gt_case_dtype(spec), out->data[GT_VALUES], out->nonzeros, path, error);
}

static void set_matrix(gt_problem *problem, int64_t rows, int64_t nonzeros, bool symmetric,
                       int64_t bandwidth) {
    const gt_dtype dtype = gt_case_dtype(problem->spec);
    problem->operands[SOLVE_A] = gt_csr(dtype, GT_HOST, rows, rows, nonzeros, NULL, NULL, NULL);
    problem->operands[SOLVE_B] = problem->operands[SOLVE_X] =
        gt_dense(dtype, GT_HOST, 1, &rows, NULL);
    problem->operands[SOLVE_INFO] = gt_dense(GT_I32, GT_HOST, 1, (int64_t[]){INFO_SIZE}, NULL);
    problem->flops = 2 * (double)nonzeros;
    problem->bytes = (double)gt_operand_bytes(&problem->operands[SOLVE_A]) +
                     2 * (double)gt_operand_bytes(&problem->operands[SOLVE_B]);
    gt_metrics_set(&problem->features, "rows", (double)rows);
    gt_metrics_set(&problem->features, "nonzeros_per_row", (double)nonzeros / (double)rows);
    gt_metrics_set(&problem->features, "symmetric", symmetric);
    gt_metrics_set(&problem->features, "bandwidth", (double)bandwidth);
}

static gt_status describe_file(gt_problem *problem, gt_operand *a, gt_error *error) {
    const char *path = gt_case_text(problem->spec, "matrix");
    GT_TRY(read_real(problem->spec, "matrix", a, error));
    if (a->shape[0] != a->shape[1])
        return GT_FAIL(error, GT_INVALID,
                       "%s: it is %" PRId64 " x %" PRId64
                       ", not square, and solve needs a square matrix",
                       path, a->shape[0], a->shape[1]);
    if (a->nonzeros == 0) return GT_FAIL(error, GT_INVALID, "%s: the matrix has no entries", path);
    set_matrix(problem, a->shape[0], a->nonzeros, csr_asymmetric_row(a) < 0, csr_bandwidth(a));
    return GT_OK;
}

static gt_status describe_grid(gt_problem *problem, gt_error *error) {
    const grid g = grid_of(problem->spec);
    if (grid_nonzeros(&g) > INT32_MAX)
        return GT_FAIL(error, GT_INVALID,
                       "n=%" PRId64 ": %s would have %" PRId64
                       " nonzeros, more than 32-bit indices can hold; n counts the points a side",
                       g.side, gt_case_text(problem->spec, "matrix"), grid_nonzeros(&g));
    set_matrix(problem, grid_rows(&g), grid_nonzeros(&g), g.flow[0] == 0 || g.side == 1,
               g.side == 1 ? 0 : grid_rows(&g) / g.side);
    return GT_OK;
}

static gt_status load_rhs(const gt_problem *problem, files *loaded, gt_error *error) {
    const int64_t rows = problem->operands[SOLVE_A].shape[0];
    const char *path = gt_case_text(problem->spec, "rhs");
    const gt_operand *rhs = &loaded->rhs;
    if (!path && !loaded->matrix.nonzeros) return GT_OK;
    if (path) GT_TRY(read_real(problem->spec, "rhs", &loaded->rhs, error));
    if (path &&
        (rhs->shape[0] * rhs->shape[1] != rows || (rhs->shape[0] != 1 && rhs->shape[1] != 1)))
        return GT_FAIL(error, GT_INVALID,
                       "%s: it is %" PRId64 " x %" PRId64
                       ", and the matrix needs a vector of %" PRId64,
                       path, rhs->shape[0], rhs->shape[1], rows);
    loaded->b = malloc((size_t)rows * sizeof *loaded->b);
    if (!loaded->b) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the right-hand side");
    for (int32_t i = 0; i < rows; i++) {
        if (!path)
            loaded->b[i] = row_times(&loaded->matrix, i, one, 0);
        else
            loaded->b[i] = rhs->shape[1] == 1 ? csr_entry(rhs, i, 0) : csr_entry(rhs, 0, i);
    }
    return round_to(gt_case_dtype(problem->spec), loaded->b, rows, path ? path : "A times ones",
                    error);
}

gt_status solve_describe(gt_problem *problem, gt_error *error) {
    files *loaded = problem->state = calloc(1, sizeof(files));
    if (!loaded) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    GT_TRY(gt_case_is_file(problem->spec, "matrix") ? describe_file(problem, &loaded->matrix, error)
                                                    : describe_grid(problem, error));
    return load_rhs(problem, loaded, error);
}

void solve_release(gt_problem *problem) {
    files *loaded = problem->state;
    if (!loaded) return;
    gt_matrix_market_free(&loaded->matrix);
    gt_matrix_market_free(&loaded->rhs);
    free(loaded->b);
    free(loaded);
}

static void put_all(const gt_operand *to, const double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        gt_real_put(to->data[GT_VALUES], gt_dtype_is_single(to->dtype), i, values[i]);
}

static void fill_matrix(const gt_problem *problem, const gt_operand *a) {
    const gt_operand *read = &((const files *)problem->state)->matrix;
    if (!read->nonzeros) {
        const grid g = grid_of(problem->spec);
        grid_fill(&g, a);
        return;
    }
    for (int part = GT_ROW_STARTS; part <= GT_COLUMNS; part++)
        memcpy(a->data[part], read->data[part], gt_operand_part_bytes(a, part));
    put_all(a, read->data[GT_VALUES], a->nonzeros);
}

/* -0.75 b, plus noise a tenth of its size. No answer to b comes near solving that. The noise is A
 * times a vector, so that a singular system which had a solution still has one. */
static void fill_perturbed(const gt_operand *operands, const double *b, uint64_t key) {
    const gt_operand *a = &operands[SOLVE_A], *out = &operands[SOLVE_B];
    long double b_squares = 0, noise_squares = 0;
    for (int64_t i = 0; i < a->shape[0]; i++) {
        const long double noise = row_times(a, i, gt_random_uniform, key);
        b_squares += (long double)b[i] * b[i];
        noise_squares += noise * noise;
    }
    const double weight =
        b_squares > 0 && noise_squares > 0 ? (double)(0.1L * sqrtl(b_squares / noise_squares)) : 1;
    for (int64_t i = 0; i < a->shape[0]; i++)
        gt_real_put(out->data[GT_VALUES], gt_dtype_is_single(out->dtype), i,
                    -0.75 * b[i] + weight * row_times(a, i, gt_random_uniform, key));
}

gt_status solve_fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                     int round, gt_error *error) {
    (void)error;
    const double *b = ((const files *)problem->state)->b;
    const uint64_t key = gt_random_bits(seed, (uint64_t)round);
    if (round == 0) fill_matrix(problem, &operands[SOLVE_A]);
    if (!b)
        gt_random_fill(&operands[SOLVE_B], gt_random_normal, key);
    else if (round == 0)
        put_all(&operands[SOLVE_B], b, operands[SOLVE_B].shape[0]);
    else
        fill_perturbed(operands, b, key);
    return GT_OK;
}
