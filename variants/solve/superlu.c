/* Sparse LU with partial pivoting, for the matrices that defeat every iterative method. SuperLU is
 * column-major, so it factors the transpose. */
#include "variants/common/space/cpu.h"
#include "variants/solve/direct/direct.h"
#include "variants/solve/direct/matching.h"
#include "variants/solve/engine/hosted.h"

#include <superlu/slu_ddefs.h>

enum { ANY_UP_TO = 100000 };

typedef struct state {
    int n, *column_order, *row_order, *tree, *matching;
    double *values, *x;
    SuperMatrix lower, upper;
    SuperLUStat_t statistics;
} state;

static gt_status destroy_statistics(void *statistics, gt_error *error) {
    (void)error;
    StatFree(statistics);
    return GT_OK;
}

static gt_status destroy_factors(void *context, gt_error *error) {
    (void)error;
    state *s = context;
    Destroy_SuperNode_Matrix(&s->lower);
    Destroy_CompCol_Matrix(&s->upper);
    return GT_OK;
}

static gt_status open_solver(preconditioner *m, gt_error *error) {
    state *s = m->state;
    s->n = (int)m->a.shape[0];
    int **orders[] = {&s->column_order, &s->row_order, &s->tree};
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++)
        GT_TRY(
            gt_plan_alloc(m->plan, GT_HOST_MEMORY, (size_t)s->n * sizeof(int), orders[i], error));
    GT_TRY(gt_plan_alloc(m->plan, GT_HOST_MEMORY, (size_t)m->a.nonzeros * sizeof(double),
                         &s->values, error));
    GT_TRY(gt_plan_alloc(m->plan, GT_HOST_MEMORY, (size_t)s->n * sizeof(double), &s->x, error));
    GT_TRY(gt_plan_alloc(m->plan, GT_HOST_MEMORY, MATCHING_ARRAYS * (size_t)s->n * sizeof(int),
                         &s->matching, error));
    StatInit(&s->statistics);
    return gt_plan_own(m->plan, &s->statistics, destroy_statistics, error);
}

static gt_status factor(preconditioner *m, gt_error *error) {
    state *s = m->state;
    GT_TRY(must_have_little_fill(&m->a, ANY_UP_TO, error));
    /* SuperLU writes out of bounds on a matrix that is singular by its pattern alone. */
    const int32_t row = unmatched_row(&m->a, s->matching);
    if (row >= 0)
        return GT_FAIL(error, GT_FAILED,
                       "the matrix is singular: its pattern leaves row %d no column of its own",
                       row + 1);
    copy_reals(m->a.nonzeros, m->a.data[GT_VALUES], m->a.dtype == GT_F32, s->values, false);
    NCformat entries = {(int)m->a.nonzeros, s->values, m->a.data[GT_COLUMNS],
                        m->a.data[GT_ROW_STARTS]};
    SuperMatrix transposed = {SLU_NC, SLU_D, SLU_GE, s->n, s->n, &entries}, ordered;
    superlu_options_t options;
    GlobalLU_t work;
    int info = 0;
    set_default_options(&options);
    if (param_is(m->plan, "ordering", "symmetric")) {
        options.ColPerm = MMD_AT_PLUS_A;
        options.SymmetricMode = YES;
        options.DiagPivotThresh = 0.01;
    }
    get_perm_c((int)options.ColPerm, &transposed, s->column_order);
    sp_preorder(&options, &transposed, s->column_order, s->tree, &ordered);
    dgstrf(&options, &ordered, sp_ienv(2), sp_ienv(1), s->tree, NULL, 0, s->column_order,
           s->row_order, &s->lower, &s->upper, &work, &s->statistics, &info);
    Destroy_CompCol_Permuted(&ordered);
    if (info < 0 || info > s->n)
        return GT_FAIL(error, GT_NO_MEMORY, "SuperLU has no room for the factors");
    GT_TRY(gt_plan_own(m->plan, s, destroy_factors, error));
    return info ? fail_as_singular(info, error) : GT_OK;
}

static gt_status solve(preconditioner *m, const void *b, void *x, cudaStream_t stream,
                       gt_error *error) {
    (void)stream;
    state *s = m->state;
    DNformat column = {s->n, s->x};
    SuperMatrix right = {SLU_DN, SLU_D, SLU_GE, s->n, 1, &column};
    int info = 0;
    copy_reals(s->n, b, m->a.dtype == GT_F32, s->x, false);
    dgstrs(TRANS, &s->lower, &s->upper, s->column_order, s->row_order, &right, &s->statistics,
           &info);
    copy_reals(s->n, s->x, false, x, m->a.dtype == GT_F32);
    return substitution_status(info, error);
}

static const preconditioner_kind solver = {
    .state_size = sizeof(state), .create = open_solver, .prepare = factor, .apply = solve};

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return hosted_create(plan, operands, METHOD_REFINEMENT, &cpu_space, &solver, error);
}

const gt_variant solve_superlu = {
    BUILT_IN_VARIANT,
    .name = "superlu",
    .description = "sparse LU on the CPU, with SuperLU",
    .kind = GT_CPU,
    .params = PARAMS({"ordering", "for any matrix, or for one with a nearly symmetric pattern",
                      NAMES("colamd", "symmetric")}),
    HOSTED_STEPS,
};
