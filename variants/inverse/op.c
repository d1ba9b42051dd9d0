/* The definition of inverse, and its inputs. */
#include "variants/common/batch_op.h"
#include "variants/common/complex_fp64.h"
#include "variants/common/lapack.h"
#include "variants/common/members.h"
#include "variants/inverse/check.h"
#include "variants/inverse/inverse.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const batch_forms forms = {LAPACK_LARGEST_N, {MATRIX, MATRIX, STATUS}};

static gt_status validate(const gt_operand *operands, gt_error *error) {
    return batch_validate(&forms, operands, error);
}

static bool is_hermitian(const complex_fp64 *a, batch shape) {
    enum { ROUNDOFFS = 8 };
    double gap = 0;
    for (int i = 0; i < shape.n; i++)
        for (int j = 0; j < shape.n; j++)
            gap += fp64_squares(&(complex_fp64){a[i * shape.n + j] - conj(a[j * shape.n + i])}, 1);
    return sqrt(gap) <=
           ROUNDOFFS * gt_dtype_roundoff(shape.dtype) * sqrt(fp64_squares(a, shape.n * shape.n));
}

/* Cholesky reads one triangle, so it would quietly invert some other matrix. */
static gt_status require_hermitian(const gt_problem *problem, gt_error *error) {
    const batch shape = batch_of(problem->operands);
    const member_naming naming = member_naming_of(problem);
    const int64_t size = (int64_t)shape.n * shape.n;
    complex_fp64 *a = malloc((size_t)size * sizeof *a);
    if (!a) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    gt_status status = GT_OK;
    for (int64_t i = 0; i < shape.count && status == GT_OK; i++) {
        status = gt_array_file_read(batch_file_of(problem, INVERSE_A), GT_MATRIX_PAGES, i * size,
                                    size, GT_C128, a, error);
        if (status == GT_OK && !is_hermitian(a, shape))
            status = GT_FAIL(error, GT_INVALID,
                             "%s: %s %" PRId64 " is not Hermitian; leave out structure=hpd",
                             gt_case_text(problem->spec, "a"), naming.word, i + naming.first);
    }
    free(a);
    return status;
}

static gt_status describe(gt_problem *problem, gt_error *error) {
    const bool is_hpd = gt_case_is(problem->spec, "structure", "hpd");
    GT_TRY(batch_describe(pow(gt_case_real(problem->spec, "n"), 3) / (is_hpd ? 2 : 1), problem,
                          error));
    problem->reference_bytes = inverse_reference_bytes(problem->operands);
    return is_hpd && batch_has_files(problem->spec) ? require_hermitian(problem, error) : GT_OK;
}

/* G G' / n + I / 100 from the random G: dense, far from diagonally dominant, and safely definite in
 * f32. */
static void make_definite(const void *context, int64_t index, complex_fp64 *scratch) {
    const gt_operand *matrices = context;
    const int64_t n = batch_of(matrices).n;
    complex_fp64 *g = scratch, *adjoint = g + n * n, *a = adjoint + n * n;
    fp64_load(matrices, index, g);
    for (int64_t i = 0; i < n * n; i++) adjoint[i] = conj(g[i % n * n + i / n]) / (double)n;
    fp64_product((int)n, g, adjoint, a);
    for (int64_t i = 0; i < n; i++) {
        a[i * n + i] = creal(a[i * n + i]) + 0.01;
        for (int64_t j = 0; j < i; j++) a[j * n + i] = conj(a[i * n + j]);
    }
    fp64_store(matrices, index, a);
}

static gt_status fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                      int round, gt_error *error) {
    const gt_operand *a = &operands[INVERSE_A];
    GT_TRY(batch_fill(problem, operands, seed, round, error));
    if (batch_has_files(problem->spec)) return GT_OK;
    if (gt_case_is(problem->spec, "structure", "hpd"))
        return fp64_for_members(batch_of(a), 3, make_definite, a, error);
    for (int64_t at = 0; at < a->shape[0] * a->strides[0]; at += PLANT_EVERY * a->strides[0])
        fp64_put(a, at, fp64_at(a, at) * PLANTED_SIZE);
    return GT_OK;
}

const gt_op inverse_op = {
    BUILT_IN_OP,
    .name = "inverse",
    .description = "the inverse of each member of a batch of small square matrices",
    .axes =
        (const gt_axis[]){
            BATCH_AXES(LAPACK_LARGEST_N),
            {.name = "structure",
             .description = "hpd promises Hermitian positive definite matrices",
             .type = GT_AXIS_CHOICE,
             .preset = "general",
             .choices = NAMES("general", "hpd")},
            MATRIX_FILE_AXIS("a"),
            {0},
        },
    .ports =
        (const gt_port[]){
            {"a", GT_VARYING, "(batch, n, n), row-major, with both triangles"},
            {"inverse", GT_OUTPUT,
             "(batch, n, n), row-major; meaningless where the member is flagged"},
            {"status", GT_OUTPUT,
             "(batch) in i32: 0, or 1 for a member that is singular to working precision"},
            {0},
        },
    .settle = batch_settle,
    .validate = validate,
    .describe = describe,
    .release = batch_files_close,
    .fill = fill,
    .reference = inverse_reference,
    .check = inverse_check,
    .extensions = NAMES(".npy", ".npz", ".mat"),
    .write = members_write,
    .observe = batch_observe,
    .context = (void *)&forms,
};
