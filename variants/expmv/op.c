/* The definition of expmv, and its inputs. */
#include <gputune/random.h>

#include "variants/common/answer_file.h"
#include "variants/common/csr.h"
#include "variants/common/real_form.h"
#include "variants/expm/matrix.h"
#include "variants/expmv/check.h"
#include "variants/expmv/expmv.h"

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
    GT_TRY(matrix_open(problem, error));
    matrix_source *from = problem->state;
    gt_operand *operands = problem->operands;
    GT_TRY(matrix_layout(problem->spec, from, GT_CSR, &operands[EXPMV_A], error));
    operands[EXPMV_V] = operands[EXPMV_Y] = gt_dense(operands->dtype, GT_HOST, 1, &from->n, NULL);
    operands[EXPMV_INFO] = effort_layout();
    problem->flops = 2 * (double)from->nonzeros;
    problem->bytes = (double)gt_operand_bytes(&operands[EXPMV_A]) +
                     2 * (double)gt_operand_bytes(&operands[EXPMV_V]);
    problem->reference_bytes = expmv_reference_bytes(from->n);
    return GT_OK;
}

/* A file's second vector is -0.75 times the first, with each element off by up to a tenth. */
static gt_status fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                      int round, gt_error *error) {
    (void)error;
    const matrix_source *from = problem->state;
    const gt_operand *v = &operands[EXPMV_V];
    const double *read = from->v.values;
    const uint64_t key = gt_random_bits(seed, 4 + (uint64_t)round);
    if (round == 0) matrix_fill(problem->spec, from, seed, 0, &operands[EXPMV_A]);
    if (!read) gt_random_fill(v, gt_random_normal, key);
    for (int64_t i = 0; read && i < v->shape[0]; i++)
        gt_real_put(v->data[GT_VALUES], v->dtype == GT_F32, i,
                    read[i] * (round ? 0.075 * gt_random_uniform(key, (uint64_t)i) - 0.75 : 1));
    return GT_OK;
}

static gt_status write_answer(const gt_problem *problem, const gt_operand *operands,
                              const char *extension, FILE *file, gt_error *error) {
    gt_operand outputs[] = {[EXPMV_Y] = operands[EXPMV_Y], [EXPMV_INFO] = operands[EXPMV_INFO]};
    if (((const matrix_source *)problem->state)->is_complex)
        outputs[EXPMV_Y] = vectors_from_real_form(&operands[EXPMV_Y]);
    return write_outputs(problem, outputs, extension, file, error);
}

const gt_op expmv_op = {
    BUILT_IN_OP,
    .name = "expmv",
    .description = "exp(A) v for a sparse matrix, without exp(A)",
    .axes =
        (const gt_axis[]){
            MATRIX_AXES(1e8),
            {.name = "v",
             .description = "a file with a vector; otherwise standard normal",
             .type = GT_AXIS_FILE},
            TIME_AXIS,
            {0},
        },
    .ports =
        (const gt_port[]){
            {"a", GT_FIXED, "square CSR, with 32-bit indices from zero that ascend within a row"},
            {"v", GT_VARYING, "a vector"},
            {"y", GT_OUTPUT, "a vector"},
            {"info", GT_OUTPUT, "three i32: the products, the steps, and 1 if it overflowed"},
            {0},
        },
    .settle = matrix_settle,
    .validate = validate,
    .describe = describe,
    .release = matrix_release,
    .fill = fill,
    .reference = expmv_reference,
    .check = expmv_check,
    .extensions = NAMES(".mtx", ".npy", ".npz", ".mat"),
    .write = write_answer,
    .observe = matrix_observe,
};
