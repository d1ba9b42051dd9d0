/* The definition of expmv, with its inputs and check. */
#include <gputune/random.h>

#include "variants/common/csr.h"
#include "variants/common/real_file.h"
#include "variants/expm/judge.h"
#include "variants/expm/matrix.h"
#include "variants/expm/reference.h"
#include "variants/expmv/expmv.h"

#include <stdlib.h>

typedef struct sources {
    matrix_source matrix;
    double *v; /* NULL where it is drawn at random */
} sources;

/* A random vector travels beside v, so that the reference does not take a v that misses the fast
 * modes as a sign that there are none. */
enum { COLUMNS = 2 };

typedef struct expected {
    double norm_of_a;
    long double truth[];
} expected;

static gt_operand vector_for(const gt_operand *a) {
    return gt_dense(a->dtype, a->home, 1, a->shape, NULL);
}

static gt_status validate(const gt_operand *operands, gt_error *error) {
    const gt_operand info = effort_layout();
    if (is_square_system(&operands[EXPMV_A], &operands[EXPMV_V], &operands[EXPMV_Y]) &&
        gt_operand_same_layout(&operands[EXPMV_INFO], &info))
        return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "expmv takes a square CSR matrix in f32 or f64, vectors v and y of its size and "
                   "dtype, and three i32 for info");
}

static gt_status describe(gt_problem *problem, gt_error *error) {
    sources *from = problem->state = calloc(1, sizeof *from);
    if (!from) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    gt_operand *operands = problem->operands;
    GT_TRY(matrix_open(problem, &from->matrix, error));
    GT_TRY(matrix_layout(problem->spec, &from->matrix, GT_CSR, &operands[EXPMV_A], error));
    operands[EXPMV_V] = operands[EXPMV_Y] = vector_for(&operands[EXPMV_A]);
    operands[EXPMV_INFO] = effort_layout();
    problem->flops = 2 * (double)from->matrix.nonzeros;
    problem->bytes = (double)gt_operand_bytes(&operands[EXPMV_A]) +
                     2 * (double)gt_operand_bytes(&operands[EXPMV_V]);
    problem->reference_bytes = 3.0 * COLUMNS * sizeof(long double) * (double)from->matrix.n;
    return gt_case_text(problem->spec, "v")
               ? read_vector(problem->spec, "v", from->matrix.n, &from->v, error)
               : GT_OK;
}

static void release(gt_problem *problem) {
    sources *from = problem->state;
    if (!from) return;
    matrix_close(&from->matrix);
    free(from->v);
    free(from);
}

/* A file's second vector is -0.75 times the first, with each element off by up to a tenth. */
static gt_status fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                      int round, gt_error *error) {
    (void)error;
    const sources *from = problem->state;
    const gt_operand *v = &operands[EXPMV_V];
    const uint64_t key = gt_random_bits(seed, 4 + (uint64_t)round);
    if (round == 0) matrix_fill(problem->spec, &from->matrix, seed, 0, &operands[EXPMV_A]);
    if (!from->v) gt_random_fill(v, gt_random_normal, key);
    for (int64_t i = 0; from->v && i < v->shape[0]; i++)
        gt_real_put(v->data[GT_VALUES], v->dtype == GT_F32, i,
                    from->v[i] * (round ? 0.075 * gt_random_uniform(key, (uint64_t)i) - 0.75 : 1));
    return GT_OK;
}

static gt_status reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                           int round, void **out, gt_error *error) {
    (void)problem, (void)round;
    const gt_operand *a = &operands[EXPMV_A], *v = &operands[EXPMV_V];
    const int64_t n = a->shape[0];
    expected *known = *out = malloc(sizeof *known + (size_t)n * COLUMNS * sizeof *known->truth);
    if (!known) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    known->norm_of_a = (double)reference_norm(a);
    for (int64_t i = 0; i < n; i++) {
        known->truth[COLUMNS * i] = gt_real_at(v->data[GT_VALUES], v->dtype == GT_F32, i);
        known->truth[COLUMNS * i + 1] = gt_random_uniform(seed, (uint64_t)i);
    }
    GT_TRY(reference_action(a, COLUMNS, known->truth, error));
    for (int64_t i = 0; i < n; i++) known->truth[i] = known->truth[COLUMNS * i];
    return result_must_fit(known->truth, n, a->dtype, error);
}

static gt_status check(const gt_problem *problem, const void *reference_block,
                       const gt_operand *operands, gt_verdict *verdict, gt_error *error) {
    const expected *known = reference_block;
    const gt_operand *y = &operands[EXPMV_Y];
    comparison found = {.count = (double)y->shape[0], .norm_of_a = known->norm_of_a};
    for (int64_t i = 0; i < y->shape[0]; i++) {
        const long double miss =
            gt_real_at(y->data[GT_VALUES], y->dtype == GT_F32, i) - known->truth[i];
        found.error_squares += miss * miss;
        found.true_squares += known->truth[i] * known->truth[i];
    }
    return judge_result(problem->spec, found, operands[EXPMV_INFO].data[GT_VALUES], verdict, error);
}

static gt_status write_result(const gt_problem *problem, const gt_operand *operands,
                              const char *extension, FILE *file, gt_error *error) {
    (void)problem;
    return write_array(&operands[EXPMV_Y], extension, file, error);
}

const gt_op expmv_op = {
    BUILT_IN_OP,
    .name = "expmv",
    .description = "exp(A) v for a sparse real matrix, without exp(A)",
    .axes =
        (const gt_axis[]){
            MATRIX_AXES(1e8),
            {.name = "v",
             .description = "a Matrix Market or .npy vector; otherwise standard normal",
             .type = GT_AXIS_FILE},
            {0},
        },
    .ports =
        (const gt_port[]){
            {"a", GT_FIXED, "square CSR, with 32-bit indices from zero that ascend within a row"},
            {"v", GT_VARYING, "a vector"},
            {"y", GT_OUTPUT, "a vector"},
            {"info", GT_OUTPUT,
             "three i32: the products, the steps, and 1 if v or the result is not finite"},
            {0},
        },
    .settle = matrix_settle,
    .validate = validate,
    .describe = describe,
    .release = release,
    .fill = fill,
    .reference = reference,
    .check = check,
    .extensions = NAMES(".mtx", ".npy"),
    .write = write_result,
    .observe = matrix_observe,
};
