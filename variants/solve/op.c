/* The definition of solve. */
#include "variants/common/csr.h"
#include "variants/solve/check.h"
#include "variants/solve/inputs.h"
#include "variants/solve/promise.h"
#include "variants/solve/solve.h"
#include "variants/solve/write.h"

static gt_status settle(gt_case *spec, gt_error *error) {
    if (gt_case_is_file(spec, "matrix")) gt_case_clear(spec, "n");
    if (gt_case_is_file(spec, "rhs")) gt_case_clear(spec, "columns");
    return gt_case_set_default(spec, "tol", gt_case_dtype(spec) == GT_F32 ? "1e-4" : "1e-8", error);
}

static bool is_stacked(const gt_operand *operands) { return operands[SOLVE_B].rank == 2; }

static gt_status validate(const gt_operand *operands, gt_error *error) {
    const gt_operand *a = &operands[SOLVE_A], *b = &operands[SOLVE_B],
                     *guess = &operands[SOLVE_GUESS];
    const int64_t count = is_stacked(operands) ? b->shape[0] : 0;
    const gt_operand one = vectors_layout(a->dtype, 0, a->shape[0]),
                     all = vectors_layout(a->dtype, count, a->shape[0]),
                     info = solve_info_layout(count);
    if (!is_square_system(a, &one, &one) || !gt_operand_same_layout(b, &all) ||
        !gt_operand_same_layout(&operands[SOLVE_X], &all) ||
        !gt_operand_same_layout(&operands[SOLVE_INFO], &info))
        return GT_FAIL(error, GT_INVALID,
                       "solve takes a square CSR matrix in f32 or f64, vectors b and x of its size "
                       "and dtype, and two i32 for info; for k right-hand sides, b and x are k x n "
                       "and info is k x 2");
    if (guess->rank >= 0 && !gt_operand_same_layout(guess, &all))
        return GT_FAIL(error, GT_INVALID, "the guess must have the shape and dtype of x");
    return GT_OK;
}

static bool reports_failure(const gt_operand *info) {
    const int32_t(*each)[INFO_SIZE] = info->data[GT_VALUES];
    for (int64_t i = 0; i < vector_count(info); i++)
        if (each[i][INFO_STOP] != STOP_CONVERGED) return true;
    return false;
}

#define USUAL_PORTS                                                                                \
    {"a", GT_FIXED, "square CSR, with 32-bit indices from zero that ascend within a row"},         \
        {"b", GT_VARYING, "a vector; or k x n, for k right-hand sides"},                           \
        {"x", GT_OUTPUT, "like b"}, {                                                              \
        "info", GT_OUTPUT,                                                                         \
            "two i32 for each right-hand side: why it stopped (0 converged, 1 limit, 2 "           \
            "breakdown, 3 stagnated, 4 diverged), and the iterations"                              \
    }

static const gt_port ports[] = {USUAL_PORTS, {0}},
                     ports_with_guess[] = {USUAL_PORTS, {"guess", GT_VARYING, "like x"}, {0}};

static const gt_port *ports_of(const gt_case *spec) {
    return has_guess(spec) ? ports_with_guess : ports;
}

const gt_op solve_op = {
    BUILT_IN_OP,
    .name = "solve",
    .description = "A x = b for a sparse matrix",
    .axes =
        (const gt_axis[]){
            {.name = "matrix",
             .description = "a generator, or a file",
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
             .description = "a file with one in each column, or ones for A times ones; by default "
                            "standard normal for a "
                            "grid, and ones for a file",
             .type = GT_AXIS_FILE,
             .choices = NAMES("ones")},
            {.name = "dtype",
             .description = "precision",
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
            {.name = "columns",
             .description = "how many right-hand sides are generated; a file has its own",
             .type = GT_AXIS_INT,
             .preset = "1",
             .min = 1,
             .max = 1e6,
             .match = GT_MATCH_NEVER},
            {.name = "guess",
             .description = "a file with the x to start from; in a program, given for a fifth "
                            "operand like x",
             .type = GT_AXIS_FILE,
             .choices = NAMES("given")},
            {0},
        },
    .ports = ports,
    .ports_of = ports_of,
    .is_stacked = is_stacked,
    .settle = settle,
    .validate = validate,
    .describe = solve_describe,
    .release = solve_release,
    .fill = solve_fill,
    .reference = solve_reference,
    .check = solve_check,
    .extensions = NAMES(".mtx", ".npy", ".npz", ".mat"),
    .write = solve_write,
    .observe = solve_observe,
    .promise = solve_promise,
    .report = "info",
    .reports_failure = reports_failure,
};
