/* The definition of solve. */
#include <gputune/matrix_market.h>
#include <gputune/npy.h>

#include "variants/solve/check.h"
#include "variants/solve/inputs.h"
#include "variants/solve/solve.h"

#include <string.h>

static gt_status settle(gt_case *spec, gt_error *error) {
    if (gt_case_is_file(spec, "matrix")) gt_case_clear(spec, "n");
    return gt_case_set_default(spec, "tol", gt_case_dtype(spec) == GT_F32 ? "1e-4" : "1e-8", error);
}

static gt_status validate(const gt_operand *operands, gt_error *error) {
    const gt_operand *a = &operands[SOLVE_A];
    const gt_operand vector = gt_dense(a->dtype, a->home, 1, a->shape, NULL);
    const gt_operand info = gt_dense(GT_I32, a->home, 1, (int64_t[]){INFO_SIZE}, NULL);
    if (a->format != GT_CSR || (a->dtype != GT_F32 && a->dtype != GT_F64) || a->shape[0] < 1 ||
        a->shape[0] >= INT32_MAX || a->shape[0] != a->shape[1] || a->nonzeros > INT32_MAX ||
        !gt_operand_same_layout(&operands[SOLVE_B], &vector) ||
        !gt_operand_same_layout(&operands[SOLVE_X], &vector) ||
        !gt_operand_same_layout(&operands[SOLVE_INFO], &info))
        return GT_FAIL(error, GT_INVALID,
                       "solve takes a square CSR matrix in f32 or f64, vectors b and x of its size "
                       "and dtype, and two i32 for info");
    return GT_OK;
}

static gt_status write_solution(const gt_operand *operands, const char *extension, FILE *file,
                                gt_error *error) {
    return strcmp(extension, ".npy") == 0 ? gt_npy_write(&operands[SOLVE_X], file, error)
                                          : gt_matrix_market_write(&operands[SOLVE_X], file, error);
}

const gt_op solve_op = {
    BUILT_IN_OP,
    .name = "solve",
    .description = "A x = b for a sparse real matrix",
    .axes =
        (const gt_axis[]){
            {.name = "matrix",
             .description = "a generated grid, or a Matrix Market file",
             .type = GT_AXIS_FILE,
             .preset = "poisson2d",
             .choices = NAMES("poisson2d", "poisson3d", "convection2d")},
            {.name = "n",
             .description = "points a side of a grid; not used with a file",
             .type = GT_AXIS_INT,
             .preset = "64",
             .min = 1,
             .max = 20000},
            {.name = "rhs",
             .description = "a Matrix Market file; otherwise standard normal for a grid, and A "
                            "times ones for a file",
             .type = GT_AXIS_FILE},
            {.name = "dtype",
             .description = "element type",
             .type = GT_AXIS_CHOICE,
             .preset = "f64",
             .choices = NAMES("f32", "f64")},
            {.name = "tol",
             .description = "the most that |b - A x| / |b| may be; by default 1e-4 in f32",
             .type = GT_AXIS_REAL,
             .preset = "1e-8",
             .min = 1e-16,
             .max = 0.5},
            {.name = "max_iterations",
             .description = "after this many, a method has failed",
             .type = GT_AXIS_INT,
             .preset = "20000",
             .min = 1,
             .max = 1e9},
            {0},
        },
    .ports =
        (const gt_port[]){
            {"a", GT_FIXED, "square CSR, with 32-bit indices from zero that ascend within a row"},
            {"b", GT_VARYING, "a vector"},
            {"x", GT_OUTPUT, "a vector; the first guess is zero"},
            {"info", GT_OUTPUT,
             "two i32: why it stopped (0 converged, 1 limit, 2 breakdown, 3 stagnated), and the "
             "iterations"},
            {0},
        },
    .settle = settle,
    .validate = validate,
    .describe = solve_describe,
    .release = solve_release,
    .fill = solve_fill,
    .check = solve_check,
    .extensions = NAMES(".mtx", ".npy"),
    .write = write_solution,
};
