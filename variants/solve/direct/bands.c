#include "variants/solve/direct/bands.h"

#include "variants/common/device.h"
#include "variants/solve/direct/direct.h"

gt_status tridiagonal_create(preconditioner *m, gt_error *error) {
    tridiagonal *t = m->state;
    const size_t bytes = (size_t)m->a.shape[0] * gt_dtype_size(m->a.dtype);
    t->bands = (bands){.type = kernel_type_of(m->a.dtype), .rows = (int32_t)m->a.shape[0]};
    GT_TRY(gt_plan_alloc(m->plan, GT_DEVICE_MEMORY, bytes, &t->bands.lower, error));
    GT_TRY(gt_plan_alloc(m->plan, GT_DEVICE_MEMORY, bytes, &t->bands.diagonal, error));
    GT_TRY(gt_plan_alloc(m->plan, GT_DEVICE_MEMORY, bytes, &t->bands.upper, error));
    return gt_plan_alloc(m->plan, GT_PINNED_MEMORY, sizeof *t->strays, &t->strays, error);
}

gt_status tridiagonal_prepare(preconditioner *m, gt_error *error) {
    const tridiagonal *t = m->state;
    *t->strays = 0;
    GT_TRY_CUDA(bands_launch(kernel_csr_of(&m->a), t->bands, t->strays, gt_plan_stream(m->plan)),
                error);
    GT_TRY_CUDA(cudaStreamSynchronize(gt_plan_stream(m->plan)), error);
    return *t->strays ? decline_as_not_tridiagonal(error) : GT_OK;
}
