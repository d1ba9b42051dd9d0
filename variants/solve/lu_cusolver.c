/* Dense LU with pivoting, which takes any regular matrix that is small enough. */
#include "kernels/sparse/convert.h"
#include "variants/common/cusolver.h"
#include "variants/common/device.h"
#include "variants/solve/direct/direct.h"
#include "variants/solve/engine/queued.h"

enum { LARGEST_N = 16384 };

typedef struct state {
    cusolver_lu lu;
    void *factors;
    int *info;
} state;

static gt_status open_solver(preconditioner *m, gt_error *error) {
    state *s = m->state;
    const int64_t n = m->a.shape[0];
    if (n > LARGEST_N)
        return GT_FAIL(error, GT_DECLINED, "dense LU is for up to %d rows", LARGEST_N);
    GT_TRY(device_alloc(m->plan, (size_t)(n * n) * gt_dtype_size(m->a.dtype), &s->factors, error));
    GT_TRY(device_alloc(m->plan, sizeof *s->info, &s->info, error));
    return cusolver_lu_open(m->plan, m->a.dtype, n, s->factors, &s->lu, error);
}

static gt_status factor(preconditioner *m, gt_error *error) {
    const state *s = m->state;
    const kernel_csr a = kernel_csr_of(&m->a);
    int info = 0;
    GT_TRY_CUDA(csr_to_dense_launch(a, a.type, true, s->factors, gt_plan_stream(m->plan)), error);
    GT_TRY(cusolver_lu_factor(&s->lu, s->factors, s->info, error));
    GT_TRY(device_read(m->plan, &info, s->info, sizeof info, error));
    return info ? fail_as_singular(info, error) : GT_OK;
}

static gt_status solve(preconditioner *m, const void *b, void *x, cudaStream_t stream,
                       gt_error *error) {
    const state *s = m->state;
    GT_TRY(device_copy(x, b, (size_t)m->a.shape[0] * gt_dtype_size(m->a.dtype), stream, error));
    return cusolver_lu_solve(&s->lu, s->factors, 1, x, error);
}

static const preconditioner_kind dense_lu = {.is_direct = true,
                                             .state_size = sizeof(state),
                                             .create = open_solver,
                                             .prepare = factor,
                                             .apply = solve};

const gt_variant solve_lu_cusolver = {
    BUILT_IN_VARIANT,
    .name = "lu-cusolver",
    .description = "dense LU on cuSOLVER, for a small matrix",
    .kind = GT_VENDOR,
    QUEUED_SOLVER(METHOD_REFINEMENT, .kind = &dense_lu),
};
