#include "variants/solve/precondition/multigrid.h"

#include "kernels/precondition/aggregate.h"
#include "kernels/precondition/cycle.h"
#include "variants/common/device.h"
#include "variants/solve/precondition/builder.h"

/* The dampings are over a row's sum of magnitudes, which overstates the spectral radius more on a
 * coarse level than on the first. */
typedef struct tuning {
    double spreading, sweeping;
} tuning;

static const tuning FIRST = {1.5, 1.6}, COARSE = {1.8, 1.9};
static const double WEAK_BELOW = 0.1;

typedef struct state {
    builder builder;
    multigrid grids;
} state;

static gt_status create(preconditioner *m, gt_error *error) {
    return builder_create(m->plan, &m->a, 2.5, 3.5, &((state *)m->state)->builder, error);
}

/* For passes that write an entry for each that they read, which pays for more threads on a row. */
static sparse_rows shared_rows(built_matrix a) {
    return sparse_rows_of(a.csr, 3 * (int64_t)a.nonzeros);
}

/* `members` gets a column for each aggregate, and may get none. */
static gt_status aggregate(builder *b, built_matrix a, const void *reaches, const tuning *tuned,
                           built_matrix *spreader, built_matrix *members, gt_error *error) {
    cudaStream_t stream = gt_plan_stream(b->plan);
    const int32_t rows = a.csr.rows;
    int32_t *roots = NULL, *scratch = NULL;
    *spreader = a;
    GT_TRY(builder_end(b, PASSING, a.nonzeros, spreader, error));
    GT_TRY(builder_take(b, PASSING, ((size_t)rows + 1) * sizeof *roots, &roots, error));
    GT_TRY(builder_take(b, PASSING, (2 * (size_t)rows + 4) * sizeof *scratch, &scratch, error));
    GT_TRY(builder_begin(b, PASSING, rows, 0, members, error));
    GT_TRY(builder_end(b, PASSING, rows, members, error));
    GT_TRY_CUDA(spreader_launch(shared_rows(a), reaches, WEAK_BELOW, tuned->spreading,
                                spreader->csr, stream),
                error);
    GT_TRY(device_fits(roots_launch(spreader->csr, roots, scratch, stream), error));
    GT_TRY(builder_total(b, roots, rows, &members->width, error));
    GT_TRY_CUDA(members_launch(spreader->csr, roots, scratch, members->csr, stream), error);
    return GT_OK;
}

/* Replaces *a with the next level's matrix, P' A P, or sets *is_last. */
static gt_status add_level(state *s, built_matrix *a, bool *is_last, gt_error *error) {
    builder *b = &s->builder;
    const tuning *tuned = s->grids.count == 0 ? &FIRST : &COARSE;
    multigrid_level *level = &s->grids.levels[s->grids.count++];
    const int32_t rows = a->csr.rows;
    level->a = rows_of(*a);
    *is_last = rows <= COARSEST_ROWS;
    if (*is_last) return GT_OK;

    void *reaches = NULL;
    built_matrix spreader, members, up, down, half;
    builder_clear(b, PASSING);
    GT_TRY(builder_vector(b, KEPT, rows, &level->weights, error));
    GT_TRY(builder_vector(b, PASSING, rows, &reaches, error));
    GT_TRY_CUDA(weights_launch(shared_rows(*a), tuned->sweeping, level->weights, reaches,
                               gt_plan_stream(b->plan)),
                error);
    GT_TRY(aggregate(b, *a, reaches, tuned, &spreader, &members, error));
    *is_last = members.width == 0 || members.width > 0.8 * rows || s->grids.count == MOST_LEVELS;
    if (*is_last) return GT_OK;

    GT_TRY(builder_product(b, KEPT, spreader, members, &up, error));
    builder_clear(b, PASSING);
    GT_TRY(builder_transpose(b, up, &down, error));
    GT_TRY(builder_product(b, PASSING, *a, up, &half, error));
    GT_TRY(builder_product(b, KEPT, down, half, a, error));
    level->up = rows_of(up);
    level->down = rows_of(down);
    GT_TRY(builder_vector(b, KEPT, rows, &level->work, error));
    GT_TRY(builder_vector(b, KEPT, up.width, &level[1].b, error));
    return builder_vector(b, KEPT, up.width, &level[1].x, error);
}

static gt_status prepare(preconditioner *m, gt_error *error) {
    state *s = m->state;
    built_matrix a = {kernel_csr_of(&m->a), (int32_t)m->a.shape[0], (int32_t)m->a.nonzeros},
                 inverse;
    s->grids = (multigrid){0};
    builder_clear(&s->builder, KEPT);
    for (bool is_last = false; !is_last;) GT_TRY(add_level(s, &a, &is_last, error));
    if (a.width > COARSEST_ROWS) return GT_OK;
    GT_TRY(builder_begin(&s->builder, KEPT, a.width, a.width, &inverse, error));
    GT_TRY(builder_end(&s->builder, KEPT, a.width * a.width, &inverse, error));
    GT_TRY_CUDA(coarsest_inverse_launch(a.csr, inverse.csr, gt_plan_stream(m->plan)), error);
    s->grids.inverse = rows_of(inverse);
    return GT_OK;
}

static gt_status apply(preconditioner *m, const void *x, void *y, cudaStream_t stream,
                       gt_error *error) {
    GT_TRY_CUDA(cycle_launch(&((const state *)m->state)->grids, x, y, stream), error);
    return GT_OK;
}

const preconditioner_kind multigrid_kind = {.needs_diagonal = true,
                                            .state_size = sizeof(state),
                                            .create = create,
                                            .prepare = prepare,
                                            .apply = apply};
