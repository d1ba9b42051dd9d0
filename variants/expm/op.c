/* The definition of expm. */
#include "variants/common/answer_file.h"
#include "variants/common/real_form.h"
#include "variants/expm/check.h"
#include "variants/expm/expm.h"
#include "variants/expm/matrix.h"

enum { LARGEST_N = 200000 };

static gt_operand square_like(const gt_operand *a) {
    return gt_dense(a->dtype, a->home, 2, (int64_t[]){a->shape[0], a->shape[0]}, NULL);
}

static gt_status validate(const gt_operand *operands, gt_error *error) {
    const gt_operand *a = &operands[EXPM_A], square = square_like(a), info = effort_layout();
    if (a->rank != 2 || (a->dtype != GT_F32 && a->dtype != GT_F64) || a->shape[0] < 1 ||
        a->shape[0] > LARGEST_N || a->shape[0] != a->shape[1] || a->nonzeros > INT32_MAX ||
        !gt_operand_same_layout(&operands[EXPM_P], &square) ||
        !gt_operand_same_layout(&operands[EXPM_INFO], &info))
        return GT_FAIL(error, GT_INVALID,
                       "expm takes a square matrix in f32 or f64 with up to %d rows, a dense one "
                       "like it for the result, and three i32 for info",
                       LARGEST_N);
    return GT_OK;
}

static gt_status describe(gt_problem *problem, gt_error *error) {
    GT_TRY(matrix_open(problem, error));
    const matrix_source *source = problem->state;
    if (source->n > LARGEST_N)
        return GT_FAIL(error, GT_INVALID,
                       "the matrix has %" PRId64
                       " rows, too many for a dense result; expmv gives exp(A) v without one",
                       source->n / (source->is_complex ? 2 : 1));
    const bool is_dense = gt_case_is(problem->spec, "held", "natural")
                              ? source->is_dense
                              : gt_case_is(problem->spec, "held", "dense");
    gt_operand *operands = problem->operands;
    GT_TRY(matrix_layout(problem->spec, source, is_dense ? GT_DENSE : GT_CSR, &operands[EXPM_A],
                         error));
    operands[EXPM_P] = square_like(&operands[EXPM_A]);
    operands[EXPM_INFO] = effort_layout();
    problem->flops = 2 * (double)source->nonzeros * (double)source->n;
    problem->bytes =
        (double)gt_operand_bytes(&operands[EXPM_A]) + (double)gt_operand_bytes(&operands[EXPM_P]);
    problem->reference_bytes = expm_reference_bytes(source->n, source->nonzeros);
    gt_metrics_set(&problem->features, "held_dense", is_dense);
    return GT_OK;
}

static gt_status observe(gt_case *spec, const gt_operand *operands, gt_metrics *features,
                         gt_error *error) {
    GT_TRY(matrix_observe(spec, operands, features, error));
    gt_metrics_set(features, "held_dense", operands[EXPM_A].format == GT_DENSE);
    return GT_OK;
}

static gt_status fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                      int round, gt_error *error) {
    (void)error;
    matrix_fill(problem->spec, problem->state, seed, round, &operands[EXPM_A]);
    return GT_OK;
}

static gt_status write_answer(const gt_problem *problem, const gt_operand *operands,
                              const char *extension, FILE *file, gt_error *error) {
    gt_operand outputs[] = {[EXPM_P] = operands[EXPM_P], [EXPM_INFO] = operands[EXPM_INFO]};
    if (((const matrix_source *)problem->state)->is_complex)
        outputs[EXPM_P] = matrix_from_real_form(&operands[EXPM_P]);
    return write_outputs(problem, outputs, extension, file, error);
}

const gt_op expm_op = {
    BUILT_IN_OP,
    .name = "expm",
    .description = "the exponential of a matrix",
    .axes =
        (const gt_axis[]){
            MATRIX_AXES(LARGEST_N),
            {.name = "held",
             .description =
                 "how the matrix arrives; natural is as the generator or the file has it",
             .type = GT_AXIS_CHOICE,
             .preset = "natural",
             .choices = NAMES("natural", "dense", "csr"),
             .match = GT_MATCH_NEVER},
            TIME_AXIS,
            {0},
        },
    .ports =
        (const gt_port[]){
            {"a", GT_VARYING, "(n, n), dense or CSR"},
            {"p", GT_OUTPUT, "(n, n), dense"},
            {"info", GT_OUTPUT,
             "three i32: the products, the squarings or steps, and 1 if it overflowed"},
            {0},
        },
    .settle = matrix_settle,
    .validate = validate,
    .describe = describe,
    .release = matrix_release,
    .fill = fill,
    .reference = expm_reference,
    .check = expm_check,
    .extensions = NAMES(".mtx", ".npy", ".npz", ".mat"),
    .write = write_answer,
    .observe = observe,
};
