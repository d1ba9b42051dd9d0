/* The definition of spmv. */
#include "variants/common/answer_file.h"
#include "variants/spmv/check.h"
#include "variants/spmv/generator.h"
#include "variants/spmv/inputs.h"
#include "variants/spmv/spmv.h"

static gt_status settle(gt_case *spec, gt_error *error) {
    if (gt_case_is_file(spec, "matrix")) gt_case_clear(spec, "n");
    if (gt_case_is_file(spec, "x")) gt_case_clear(spec, "vectors");
    if (is_random_pattern(spec)) return gt_case_set_default(spec, "n", "100000", error);
    gt_case_clear(spec, "per_row");
    gt_case_clear(spec, "columns");
    return GT_OK;
}

static bool is_countable(int64_t size) { return size >= 1 && size < INT32_MAX; }

static gt_status validate(const gt_operand *operands, gt_error *error) {
    const gt_operand *a = &operands[SPMV_A], *x = &operands[SPMV_X];
    if (a->format != GT_CSR || (a->dtype != GT_F32 && a->dtype != GT_F64) ||
        !is_countable(a->shape[0]) || !is_countable(a->shape[1]) || a->nonzeros > INT32_MAX)
        return GT_FAIL(error, GT_INVALID,
                       "spmv takes a CSR matrix in f32 or f64, with at least one row and one "
                       "column, and sizes that 32 bits can count");
    const int rank = x->rank == 2 ? 2 : 1;
    const int64_t count = rank == 2 ? x->shape[1] : 1;
    const gt_operand in = gt_dense(a->dtype, GT_HOST, rank, (int64_t[]){a->shape[1], count}, NULL),
                     out = gt_dense(a->dtype, GT_HOST, rank, (int64_t[]){a->shape[0], count}, NULL);
    if (!gt_operand_same_layout(x, &in) || !gt_operand_same_layout(&operands[SPMV_Y], &out))
        return GT_FAIL(error, GT_INVALID,
                       "for an m x n matrix, spmv takes x of n and y of m, in the matrix's dtype; "
                       "for k vectors, x is n x k and y is m x k");
    if (count >= 1 && count <= MOST_VECTORS) return GT_OK;
    return GT_FAIL(error, GT_INVALID, "spmv takes from 1 to %d vectors", MOST_VECTORS);
}

const gt_op spmv_op = {
    BUILT_IN_OP,
    .name = "spmv",
    .description = "y = A x for a sparse matrix, and one vector or a few",
    .axes =
        (const gt_axis[]){
            {.name = "matrix",
             .description = "a generator, or a file",
             .type = GT_AXIS_FILE,
             .preset = "poisson2d",
             .choices = NAMES(GRID_GENERATORS, RANDOM_GENERATORS)},
            {.name = "n",
             .description = "points a side of a grid; or the rows of banded, random and powerlaw, "
                            "by default 100000",
             .type = GT_AXIS_INT,
             .preset = "256",
             .min = 1,
             .max = 5e8,
             .match = GT_MATCH_NEVER},
            {.name = "per_row",
             .description = "the mean entries in a row of banded, random and powerlaw",
             .type = GT_AXIS_REAL,
             .preset = "16",
             .min = 0.001,
             .max = 1e8,
             .match = GT_MATCH_NEVER},
            {.name = "columns",
             .description = "of banded, random and powerlaw; by default n",
             .type = GT_AXIS_INT,
             .min = 1,
             .max = 5e8,
             .match = GT_MATCH_NEVER},
            {.name = "x",
             .description = "a file with a vector in each column; otherwise standard normal",
             .type = GT_AXIS_FILE},
            {.name = "vectors",
             .description = "how many are generated; a file has its own",
             .type = GT_AXIS_INT,
             .preset = "1",
             .min = 1,
             .max = MOST_VECTORS,
             .match = GT_MATCH_NEVER},
            {.name = "dtype",
             .description = "precision",
             .type = GT_AXIS_CHOICE,
             .preset = "f64",
             .choices = NAMES("f32", "f64")},
            {0},
        },
    .ports =
        (const gt_port[]){
            {"a", GT_FIXED, "m x n in CSR, with 32-bit indices from zero that ascend within a row"},
            {"x", GT_VARYING, "a vector of n; or n x k, for k vectors"},
            {"y", GT_OUTPUT, "a vector of m; or m x k"},
            {0},
        },
    .settle = settle,
    .validate = validate,
    .describe = spmv_describe,
    .release = spmv_release,
    .fill = spmv_fill,
    .reference = spmv_reference,
    .check = spmv_check,
    .extensions = NAMES(".mtx", ".npy", ".npz", ".mat"),
    .write = write_outputs,
    .observe = spmv_observe,
};
