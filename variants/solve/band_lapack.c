/* LAPACK's band solvers. The work is the rows times the square of the bandwidth. */
#include "variants/common/backend/cpu.h"
#include "variants/solve/direct/direct.h"
#include "variants/solve/direct/kin.h"
#include "variants/solve/engine/hosted.h"

#include <lapack.h>
#include <string.h>

static const double MOST_WORK = 2e10, MOST_ENTRIES = 1 << 28;

/* LAPACK factors a band 32 columns at a time, at 10 to 20 GFLOP/s. This is a speed that it will not
 * pass. */
static const double MOST_FLOPS = 5e10;

typedef struct state {
    double *band;
    int n, width, leading, *pivots;
} state;

static gt_status open_solver(preconditioner *m, gt_error *error) {
    state *s = m->state;
    s->n = (int)m->a.shape[0];
    return host_alloc(m->plan, (size_t)s->n * sizeof *s->pivots, &s->pivots, error);
}

/* Cholesky takes the lower triangle. LU takes both, below room for the fill of its pivoting. */
static gt_status factor(preconditioner *m, gt_error *error) {
    state *s = m->state;
    const double width = (double)csr_bandwidth(&m->a), leading = (m->symmetric ? 1 : 3) * width + 1;
    if (s->n * leading > MOST_ENTRIES || s->n * width * width > MOST_WORK)
        return GT_FAIL(error, GT_DECLINED, "a bandwidth of %.0f is too wide", width);
    GT_TRY(must_have_time_to_factor(m, (m->symmetric ? 1 : 2) * s->n * width * width / MOST_FLOPS,
                                    error));
    s->width = (int)width;
    s->leading = (int)leading;
    const size_t bytes = (size_t)s->n * (size_t)s->leading * sizeof *s->band;
    GT_TRY(host_alloc(m->plan, bytes, &s->band, error));
    memset(s->band, 0, bytes);
    const int32_t *starts = m->a.data[GT_ROW_STARTS], *columns = m->a.data[GT_COLUMNS];
    for (int row = 0; row < s->n; row++)
        for (int32_t i = starts[row]; i < starts[row + 1] && !(m->symmetric && columns[i] > row);
             i++)
            s->band[columns[i] * s->leading + (m->symmetric ? 0 : 2 * s->width) + row -
                    columns[i]] = gt_real_at(m->a.data[GT_VALUES], m->a.dtype == GT_F32, i);
    int info = 0;
    if (m->symmetric)
        LAPACK_dpbtrf("L", &s->n, &s->width, s->band, &s->leading, &info);
    else
        LAPACK_dgbtrf(&s->n, &s->n, &s->width, &s->width, s->band, &s->leading, s->pivots, &info);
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
        LAPACK_dpbtrs("L", &s->n, &s->width, &one, s->band, &s->leading, x, &s->n, &info);
    else
        LAPACK_dgbtrs("N", &s->n, &s->width, &s->width, &one, s->band, &s->leading, s->pivots, x,
                      &s->n, &info);
    return substitution_status(info, error);
}

static const preconditioner_kind forms[] =
    BOTH_FORMS(.state_size = sizeof(state), .create = open_solver, .prepare = factor,
               .apply = solve);

const gt_variant solve_band_lapack = {
    BUILT_IN_VARIANT,
    .name = "band-lapack",
    .description = "LAPACK on the CPU, for a matrix with a narrow band",
    .kind = GT_CPU,
    .params = PARAMS(FORM_PARAM),
    HOSTED_SOLVER(METHOD_REFINEMENT, .backend = &cpu_backend, .kind = forms),
};
