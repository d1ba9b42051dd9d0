/* The definition of solve. */
#include "variants/common/csr.h"
#include "variants/common/real_file.h"
#include "variants/solve/check.h"
#include "variants/solve/inputs.h"
#include "variants/solve/solve.h"

static gt_status settle(gt_case *spec, gt_error *error) {
    if (gt_case_is_file(spec, "matrix")) gt_case_clear(spec, "n");
    return gt_case_set_default(spec, "tol", gt_case_dtype(spec) == GT_F32 ? "1e-4" : "1e-8", error);
}

static gt_status validate(const gt_operand *operands, gt_error *error) {
    const gt_operand info = solve_info_layout();
    if (is_square_system(&operands[SOLVE_A], &operands[SOLVE_B], &operands[SOLVE_X]) &&
        gt_operand_same_layout(&operands[SOLVE_INFO], &info))
        return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "solve takes a square CSR matrix in f32 or f64, vectors b and x of its size "
                   "and dtype, and two i32 for info");
}

static bool reports_failure(const gt_operand *info) {
    return ((const int32_t *)info->data[GT_VALUES])[INFO_STOP] != STOP_CONVERGED;
}

const gt_op solve_op = {
    BUILT_IN_OP,
    .name = "solve",
    .description = "A x = b for a sparse real matrix",
    .axes =
        (const gt_axis[]){
            {.name = "matrix",
             .description = "a generator, or a Matrix Market or .npy file",
             .type = GT_AXIS_FILE,
             .preset = "poisson2d",
             .choices =
                 NAMES("poisson2d", "poisson3d", "convection2d", "jumps2d", "jumps3d", "rod")},
            {.name = "n",
             .description = "points a side of a grid, or nodes of the rod; not used with a file",
             .type = GT_AXIS_INT,
             .preset = "64",
             .min = 1,
             .max = 5e8,
             .match = GT_MATCH_NEVER},
            {.name = "rhs",
             .description = "a file, or ones for A times ones; by default standard normal for a "
                            "grid, and ones for a file",
             .type = GT_AXIS_FILE,
             .choices = NAMES("ones")},
            {.name = "dtype",
             .description = "element type",
             .type = GT_AXIS_CHOICE,
             .preset = "f64",
             .choices = NAMES("f32", "f64")},
            {.name = "tol",
             .description = "the most that |b - A x| / |b| may be, beyond what rounding x adds; by "
                            "default 1e-4 in f32",
             .type = GT_AXIS_REAL,
             .preset = "1e-8",
             .min = 1e-16,
             .max = 0.5,
             .match = GT_MATCH_ACCURACY},
            {.name = "max_iterations",
             .description = "after this many, a method has failed",
             .type = GT_AXIS_INT,
             .preset = "20000",
             .min = 1,
             .max = 1e9,
             .match = GT_MATCH_NEVER},
            {.name = "max_error",
             .description = "the most that |x - solution| / |solution| may be; by default the "
                            "square root of tol, and 1 judges by the residual alone",
             .type = GT_AXIS_REAL,
             .min = 1e-16,
             .max = 1,
             .match = GT_MATCH_ACCURACY},
            {.name = "pattern",
             .description =
                 "same lets a direct solver keep its analysis from one prepare to the next",
             .type = GT_AXIS_CHOICE,
             .preset = "new",
             .choices = NAMES("new", "same"),
             .match = GT_MATCH_PREFERRED},
            {0},
        },
    .ports =
        (const gt_port[]){
            {"a", GT_FIXED, "square CSR, with 32-bit indices from zero that ascend within a row"},
            {"b", GT_VARYING, "a vector"},
            {"x", GT_OUTPUT, "a vector; the first guess is zero"},
            {"info", GT_OUTPUT,
             "two i32: why it stopped (0 converged, 1 limit, 2 breakdown, 3 stagnated, 4 "
             "diverged), and the iterations"},
            {0},
        },
    .settle = settle,
    .validate = validate,
    .describe = solve_describe,
    .release = solve_release,
    .fill = solve_fill,
    .reference = solve_reference,
    .check = solve_check,
    .extensions = NAMES(".mtx", ".npy"),
    .write = write_first_output,
    .observe = solve_observe,
    .report = "info",
    .reports_failure = reports_failure,
};
