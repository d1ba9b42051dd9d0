/* LAPACK's tridiagonal solvers: Thomas's algorithm, with pivoting or for a definite matrix. */
#include "variants/common/backend/cpu.h"
#include "variants/solve/direct/direct.h"
#include "variants/solve/engine/hosted.h"

#include <lapack.h>
#include <stdlib.h>
#include <string.h>

typedef struct state {
    double *lower, *diagonal, *upper, *second;
    int n, *pivots;
} state;

static gt_status open_solver(preconditioner *m, gt_error *error) {
    state *s = m->state;
    s->n = (int)m->a.shape[0];
    double **arrays[] = {&s->lower, &s->diagonal, &s->upper, &s->second};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        GT_TRY(host_alloc(m->plan, (size_t)s->n * sizeof(double), arrays[i], error));
    return host_alloc(m->plan, (size_t)s->n * sizeof *s->pivots, &s->pivots, error);
}

static gt_status factor(preconditioner *m, gt_error *error) {
    const state *s = m->state;
    const int32_t *starts = m->a.data[GT_ROW_STARTS], *columns = m->a.data[GT_COLUMNS];
    double *const bands[] = {s->lower, s->diagonal, s->upper};
    for (int row = 0; row < s->n; row++) {
        s->lower[row] = s->diagonal[row] = s->upper[row] = 0;
        for (int32_t i = starts[row]; i < starts[row + 1]; i++)
            if (abs(columns[i] - row) <= 1)
                bands[columns[i] - row + 1][row] =
                    gt_real_at(m->a.data[GT_VALUES], m->a.dtype == GT_F32, i);
    }
    int info = 0;
    if (m->symmetric)
        LAPACK_dpttrf(&s->n, s->diagonal, s->upper, &info);
    else
        LAPACK_dgttrf(&s->n, s->lower + 1, s->diagonal, s->upper, s->second, s->pivots, &info);
    return info == 0      ? GT_OK
           : m->symmetric ? decline_as_not_definite(error)
                          : fail_as_singular(info, error);
}

static gt_status solve(preconditioner *m, const void *b, void *x, cudaStream_t stream,
                       gt_error *error) {
    (void)stream;
    const state *s = m->state;
    const int one = 1;
    int info = 0;
    memcpy(x, b, (size_t)s->n * sizeof(double));
    if (m->symmetric)
        LAPACK_dpttrs(&s->n, &one, s->diagonal, s->upper, x, &s->n, &info);
    else
        LAPACK_dgttrs("N", &s->n, &one, s->lower + 1, s->diagonal, s->upper, s->second, s->pivots,
                      x, &s->n, &info);
    return substitution_status(info, error);
}

static const preconditioner_kind forms[] =
    BOTH_FORMS(.needs_tridiagonal = true, .state_size = sizeof(state), .create = open_solver,
               .prepare = factor, .apply = solve);

const gt_variant solve_tridiagonal_lapack = {
    BUILT_IN_VARIANT,
    .name = "tridiagonal-lapack",
    .description = "LAPACK on the CPU, for a tridiagonal matrix",
    .kind = GT_CPU,
    .params = PARAMS(FORM_PARAM),
    HOSTED_SOLVER(METHOD_REFINEMENT, .backend = &cpu_backend, .kind = forms),
};
