/* The definition of gemm, and its inputs. */
#include <gputune/npy.h>
#include <gputune/random.h>

#include "variants/gemm/check.h"
#include "variants/gemm/gemm.h"

static gt_status validate(const gt_operand *operands, gt_error *error) {
    const gt_operand *a = &operands[GEMM_A];
    if (a->format != GT_DENSE || a->dtype == GT_I32 || a->rank != 3 || a->shape[0] < 1 ||
        a->shape[0] > INT32_MAX || a->shape[1] < 1 || a->shape[1] > GEMM_LARGEST_N ||
        a->shape[1] != a->shape[2] || !gt_operand_same_layout(a, &operands[GEMM_B]) ||
        !gt_operand_same_layout(a, &operands[GEMM_C]))
        return GT_FAIL(error, GT_INVALID,
                       "gemm takes a, b and c of one floating-point dtype and one shape (batch, n, "
                       "n), with n from 1 to %d",
                       GEMM_LARGEST_N);
    return GT_OK;
}

static gt_status describe(gt_problem *problem, gt_error *error) {
    (void)error;
    const int64_t n = gt_case_int(problem->spec, "n"), count = gt_case_int(problem->spec, "batch");
    const gt_dtype dtype = gt_case_dtype(problem->spec);
    for (int i = GEMM_A; i <= GEMM_C; i++)
        problem->operands[i] = gt_dense(dtype, GT_HOST, 3, (int64_t[]){count, n, n}, NULL);
    problem->flops = (gt_dtype_is_complex(dtype) ? 8 : 2) * (double)(count * n * n * n);
    problem->bytes = 3 * (double)gt_operand_bytes(&problem->operands[GEMM_A]);
    return GT_OK;
}

static gt_status fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                      int round, gt_error *error) {
    (void)problem, (void)error;
    for (int i = GEMM_A; i <= GEMM_B; i++)
        gt_random_fill(&operands[i], gt_random_uniform, gt_random_bits(seed, 2 * round + i));
    return GT_OK;
}

static gt_status write_product(const gt_operand *operands, const char *extension, FILE *file,
                               gt_error *error) {
    (void)extension;
    return gt_npy_write(&operands[GEMM_C], file, error);
}

const gt_op gemm_op = {
    BUILT_IN_OP,
    .name = "gemm",
    .description = "C = A B for each member of a batch of small square matrices",
    .axes =
        (const gt_axis[]){
            {.name = "n",
             .description = "rows and columns of each matrix",
             .type = GT_AXIS_INT,
             .preset = "32",
             .min = 1,
             .max = GEMM_LARGEST_N},
            {.name = "batch",
             .description = "matrices in the batch",
             .type = GT_AXIS_INT,
             .preset = "1000",
             .min = 1,
             .max = 1e6},
            {.name = "dtype",
             .description = "element type",
             .type = GT_AXIS_CHOICE,
             .preset = "f32",
             .choices = NAMES("f32", "f64", "c64", "c128")},
            {0},
        },
    .ports =
        (const gt_port[]){
            {"a", GT_VARYING, "(batch, n, n), row-major"},
            {"b", GT_VARYING, "(batch, n, n), row-major"},
            {"c", GT_OUTPUT, "(batch, n, n), row-major"},
            {0},
        },
    .validate = validate,
    .describe = describe,
    .fill = fill,
    .reference = gemm_reference,
    .check = gemm_check,
    .extensions = NAMES(".npy"),
    .write = write_product,
};
