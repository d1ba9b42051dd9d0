/* The definition of expm. */
#include "variants/common/answer_file.h"
#include "variants/common/csr.h"
#include "variants/common/real_form.h"
#include "variants/expm/check.h"
#include "variants/expm/matrix.h"
#include "variants/expm/stack.h"

#include <string.h>

enum { LARGEST_N = 200000 };

static gt_status settle(gt_case *spec, gt_error *error) {
    GT_TRY(matrix_settle(spec, error));
    if (!gt_case_is_file(spec, "matrix")) return GT_OK;
    bool is_batch = false;
    batch_file file;
    GT_TRY(matrix_batch_in_file(spec, &is_batch, &file, error));
    return adopt_size(spec, gt_case_text(spec, "matrix"), "batch", is_batch ? file.held.count : 1,
                      error);
}

static bool holds_squares(const gt_operand *a) {
    return (a->rank == 2 || (a->rank == 3 && a->format == GT_DENSE)) && a->shape[0] >= 1 &&
           a->shape[1] >= 1 && a->shape[1] <= LARGEST_N &&
           a->shape[a->rank - 2] == a->shape[a->rank - 1];
}

static gt_status validate(const gt_operand *operands, gt_error *error) {
    const gt_operand *a = &operands[EXPM_A];
    gt_operand wanted[EXPM_OPERANDS];
    if (holds_squares(a) && (a->dtype == GT_F32 || a->dtype == GT_F64) &&
        a->nonzeros <= INT32_MAX) {
        lay_out_operands(*a, wanted);
        if (gt_operand_same_layout(&operands[EXPM_P], &wanted[EXPM_P]) &&
            gt_operand_same_layout(&operands[EXPM_INFO], &wanted[EXPM_INFO]))
            return GT_OK;
    }
    return GT_FAIL(error, GT_INVALID,
                   "expm takes a square matrix in f32 or f64 with up to %d rows, a dense one like "
                   "it for the result, and three i32 for info; or a dense batch of them, shaped "
                   "(batch, n, n) twice and (batch, 3)",
                   LARGEST_N);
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
                              ? source->is_dense || source->is_batch
                              : gt_case_is(problem->spec, "held", "dense");
    gt_operand *operands = problem->operands;
    GT_TRY(matrix_layout(problem->spec, source, is_dense ? GT_DENSE : GT_CSR, &operands[EXPM_A],
                         error));
    lay_out_operands(operands[EXPM_A], operands);
    problem->flops = 2 * (double)source->members * (double)source->nonzeros * (double)source->n;
    problem->bytes =
        (double)gt_operand_bytes(&operands[EXPM_A]) + (double)gt_operand_bytes(&operands[EXPM_P]);
    problem->reference_bytes = expm_reference_bytes(operands, source->nonzeros);
    if (source->is_batch) csr_note_size(source->n, source->n * source->n, &problem->features);
    gt_metrics_set(&problem->features, "held_dense", is_dense);
    return GT_OK;
}

static gt_status observe(gt_case *spec, const gt_operand *operands, gt_metrics *features,
                         gt_error *error) {
    GT_TRY(matrix_observe(spec, operands, features, error));
    gt_metrics_set(features, "held_dense", operands[EXPM_A].format == GT_DENSE);
    return gt_case_set_number(spec, "batch", (double)member_count(operands), error);
}

static gt_status fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                      int round, gt_error *error) {
    (void)error;
    matrix_fill(problem->spec, problem->state, seed, round, &operands[EXPM_A]);
    return GT_OK;
}

/* The members of a batch, one under another, are in real form as one matrix is. */
static gt_operand result_from_real_form(const gt_operand *operands) {
    const gt_operand *p = &operands[EXPM_P];
    const int64_t count = member_count(operands), n = member_rows(operands);
    const gt_operand stacked = gt_dense(p->dtype, GT_HOST, 2, (int64_t[]){count * n, n},
                                        p->data[GT_VALUES]),
                     result = matrix_from_real_form(&stacked);
    return is_stack(operands) ? gt_dense(result.dtype, GT_HOST, 3, (int64_t[]){count, n / 2, n / 2},
                                         result.data[GT_VALUES])
                              : result;
}

static gt_status write_answer(const gt_problem *problem, const gt_operand *operands,
                              const char *extension, FILE *file, gt_error *error) {
    if (is_stack(operands) && strcmp(extension, ".mtx") == 0)
        return GT_FAIL(error, GT_INVALID,
                       "a .mtx file holds one matrix: write a batch as .npy, .npz or .mat");
    gt_operand outputs[] = {[EXPM_P] = operands[EXPM_P], [EXPM_INFO] = operands[EXPM_INFO]};
    if (((const matrix_source *)problem->state)->is_complex)
        outputs[EXPM_P] = result_from_real_form(operands);
    return write_outputs(problem, outputs, extension, file, error);
}

const gt_op expm_op = {
    BUILT_IN_OP,
    .name = "expm",
    .description = "the exponential of a matrix, or of each in a batch",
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
            {.name = "batch",
             .description = "dense matrices of one size; a file gives it as (batch, n, n), or in "
                            ".mat (n, n, batch)",
             .type = GT_AXIS_INT,
             .preset = "1",
             .min = 1,
             .max = 1e7},
            {0},
        },
    .ports =
        (const gt_port[]){
            {"a", GT_VARYING, "(n, n), dense or CSR; or (batch, n, n), dense"},
            {"p", GT_OUTPUT, "dense, and shaped like a"},
            {"info", GT_OUTPUT,
             "three i32: the products, the squarings or steps, and 1 if it overflowed; or "
             "(batch, 3)"},
            {0},
        },
    .settle = settle,
    .validate = validate,
    .describe = describe,
    .release = matrix_release,
    .fill = fill,
    .reference = expm_reference,
    .check = expm_check,
    .extensions = NAMES(".mtx", ".npy", ".npz", ".mat"),
    .write = write_answer,
    .observe = observe,
    .is_stacked = is_stack,
};
