/* cuSPARSE's tridiagonal solvers. They have no factorisation to keep. */
#include "kernels/tridiagonal/bands.h"
#include "variants/common/cusparse.h"
#include "variants/common/device.h"
#include "variants/solve/engine/queued.h"

typedef struct state {
    bands bands;
    void *workspace;
    cusparseHandle_t handle;
    bool pivots;
} state;

/* The routine of that name for the dtype, on one right-hand side. */
#define ON_BANDS(name, x, last)                                                                    \
    (a->type == KERNEL_F32 ? cusparseS##name(s->handle, a->rows, 1, a->lower, a->diagonal,         \
                                             a->upper, (x), a->rows, (last))                       \
                           : cusparseD##name(s->handle, a->rows, 1, a->lower, a->diagonal,         \
                                             a->upper, (x), a->rows, (last)))

static gt_status open_solver(preconditioner *m, gt_error *error) {
    state *s = m->state;
    const bands *a = &s->bands;
    size_t bytes = 0;
    if (m->a.shape[0] < 3) return GT_FAIL(error, GT_DECLINED, "gtsv2 needs three rows");
    s->pivots = param_is(m->plan, "pivot", "yes");
    s->bands = (bands){.type = kernel_type_of(m->a.dtype), .rows = (int32_t)m->a.shape[0]};
    void **arrays[] = {&s->bands.lower, &s->bands.diagonal, &s->bands.upper};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        GT_TRY(
            device_alloc(m->plan, (size_t)a->rows * gt_dtype_size(m->a.dtype), arrays[i], error));
    GT_TRY(cusparse_open(m->plan, &s->handle, error));
    GT_TRY(cusparse_status(s->pivots ? ON_BANDS(gtsv2_bufferSizeExt, a->diagonal, &bytes)
                                     : ON_BANDS(gtsv2_nopivot_bufferSizeExt, a->diagonal, &bytes),
                           "gtsv2_bufferSizeExt", error));
    return device_alloc(m->plan, bytes, &s->workspace, error);
}

static gt_status extract(preconditioner *m, gt_error *error) {
    const state *s = m->state;
    GT_TRY_CUDA(bands_launch(kernel_csr_of(&m->a), s->bands, gt_plan_stream(m->plan)), error);
    return GT_OK;
}

static gt_status solve(preconditioner *m, const void *b, void *x, cudaStream_t stream,
                       gt_error *error) {
    const state *s = m->state;
    const bands *a = &s->bands;
    GT_TRY(device_copy(x, b, (size_t)a->rows * gt_dtype_size(m->a.dtype), stream, error));
    return cusparse_status(s->pivots ? ON_BANDS(gtsv2, x, s->workspace)
                                     : ON_BANDS(gtsv2_nopivot, x, s->workspace),
                           "gtsv2", error);
}

static const preconditioner_kind gtsv2 = {.is_direct = true,
                                          .needs_tridiagonal = true,
                                          .state_size = sizeof(state),
                                          .create = open_solver,
                                          .prepare = extract,
                                          .apply = solve};

const gt_variant solve_tridiagonal_cusparse = {
    BUILT_IN_VARIANT,
    .name = "tridiagonal-cusparse",
    .description = "cuSPARSE's gtsv2, for a tridiagonal matrix",
    .kind = GT_VENDOR,
    .params =
        PARAMS({"pivot", "without, it is quicker and needs a strong diagonal", NAMES("yes", "no")}),
    QUEUED_SOLVER(METHOD_REFINEMENT, .kind = &gtsv2),
};
