/* The definition of gemm. */
#include "variants/common/answer_file.h"
#include "variants/common/batch_op.h"
#include "variants/gemm/check.h"
#include "variants/gemm/gemm.h"

#include <math.h>

static const batch_forms forms = {GEMM_LARGEST_N, {MATRIX, MATRIX, MATRIX}};

static gt_status validate(const gt_operand *operands, gt_error *error) {
    return batch_validate(&forms, operands, error);
}

static gt_status describe(gt_problem *problem, gt_error *error) {
    GT_TRY(batch_describe(pow(gt_case_real(problem->spec, "n"), 3), problem, error));
    problem->reference_bytes = gemm_reference_bytes(problem->operands);
    return GT_OK;
}

const gt_op gemm_op = {
    BUILT_IN_OP,
    .name = "gemm",
    .description = "C = A B for each member of a batch of small square matrices",
    .axes =
        (const gt_axis[]){
            BATCH_AXES(GEMM_LARGEST_N), MATRIX_FILE_AXIS("a"), MATRIX_FILE_AXIS("b"), {0}},
    .ports =
        (const gt_port[]){
            {"a", GT_VARYING, "(batch, n, n), row-major"},
            {"b", GT_VARYING, "(batch, n, n), row-major"},
            {"c", GT_OUTPUT, "(batch, n, n), row-major"},
            {0},
        },
    .settle = batch_settle,
    .validate = validate,
    .describe = describe,
    .release = batch_files_close,
    .fill = batch_fill,
    .reference = gemm_reference,
    .check = gemm_check,
    .extensions = NAMES(".npy", ".npz", ".mat"),
    .write = write_outputs,
    .observe = batch_observe,
    .context = (void *)&forms,
};
