#include "variants/solve/precondition/approximate_inverse.h"

#include "kernels/precondition/approximate_inverse.h"
#include "kernels/sparse/vectors.h"
#include "variants/common/device.h"
#include "variants/solve/precondition/builder.h"

typedef struct state {
    builder builder;
    built_matrix g, transposed;
    void *between;
} state;

static gt_status create(preconditioner *m, gt_error *error) {
    return builder_create(m->plan, &m->a, 1.75, m->symmetric ? 2 : 0, &((state *)m->state)->builder,
                          error);
}

static gt_status prepare(preconditioner *m, gt_error *error) {
    state *s = m->state;
    builder *b = &s->builder;
    const kernel_csr a = kernel_csr_of(&m->a);
    cudaStream_t stream = gt_plan_stream(m->plan);
    int32_t nonzeros = 0;
    builder_clear(b, KEPT);
    builder_clear(b, PASSING);
    GT_TRY(builder_begin(b, KEPT, a.rows, a.rows, &s->g, error));
    GT_TRY_CUDA(approximate_inverse_count_launch(a, m->symmetric, s->g.csr, stream), error);
    GT_TRY(builder_total(b, (int32_t *)s->g.csr.row_starts, a.rows, &nonzeros, error));
    GT_TRY(builder_end(b, KEPT, nonzeros, &s->g, error));
    GT_TRY_CUDA(approximate_inverse_fill_launch(a, m->symmetric, s->g.csr, stream), error);
    if (!m->symmetric) return GT_OK;
    GT_TRY(builder_vector(b, KEPT, a.rows, &s->between, error));
    return builder_transpose(b, s->g, &s->transposed, error);
}

static gt_status apply(preconditioner *m, const void *x, void *y, cudaStream_t stream,
                       gt_error *error) {
    const state *s = m->state;
    GT_TRY_CUDA(multiply_launch(rows_of(s->g), x, m->symmetric ? s->between : y, stream), error);
    if (m->symmetric)
        GT_TRY_CUDA(multiply_launch(rows_of(s->transposed), s->between, y, stream), error);
    return GT_OK;
}

const preconditioner_kind approximate_inverse_kind = {.needs_diagonal = true,
                                                      .state_size = sizeof(state),
                                                      .create = create,
                                                      .prepare = prepare,
                                                      .apply = apply};
