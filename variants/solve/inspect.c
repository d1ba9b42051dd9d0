#include "variants/solve/inspect.h"

#include "variants/common/device.h"
#include "variants/solve/structure.h"

#include <math.h>

gt_status inspection_create(gt_plan *plan, const gt_operand *a, bool needs_symmetry,
                            inspection *out, gt_error *error) {
    const gt_memory memory = a->home == GT_DEVICE ? GT_DEVICE_MEMORY : GT_HOST_MEMORY;
    out->needs_symmetry = needs_symmetry;
    if (param_is(plan, "precond", "jacobi"))
        GT_TRY(gt_plan_alloc(plan, memory, (size_t)a->shape[0] * gt_dtype_size(a->dtype),
                             &out->inverse_diagonal, error));
    return a->home == GT_DEVICE
               ? gt_plan_alloc(plan, memory, sizeof *out->faults, &out->faults, error)
               : GT_OK;
}

static csr_faults inspect_on_host(const gt_operand *a, const inspection *asked) {
    const bool single = gt_dtype_is_single(a->dtype);
    const int64_t asymmetric = asked->needs_symmetry ? csr_asymmetric_row(a) : -1;
    csr_faults found = {asymmetric < 0 ? NO_ROW : (uint32_t)asymmetric, NO_ROW};
    for (int32_t row = 0;
         asked->inverse_diagonal && row < a->shape[0] && found.zero_diagonal_row == NO_ROW; row++) {
        gt_real_put(asked->inverse_diagonal, single, row, 1 / csr_entry(a, row, row));
        if (!isfinite(gt_real_at(asked->inverse_diagonal, single, row)))
            found.zero_diagonal_row = (uint32_t)row;
    }
    return found;
}

gt_status inspection_prepare(gt_plan *plan, const gt_operand *a, const inspection *asked,
                             gt_error *error) {
    csr_faults found = {NO_ROW, NO_ROW};
    if (a->home == GT_HOST) {
        found = inspect_on_host(a, asked);
    } else if (asked->needs_symmetry || asked->inverse_diagonal) {
        cudaStream_t stream = gt_plan_stream(plan);
        GT_TRY_CUDA(csr_inspect_launch(kernel_csr_of(a), asked->needs_symmetry,
                                       asked->inverse_diagonal, asked->faults, stream),
                    error);
        GT_TRY_CUDA(
            cudaMemcpyAsync(&found, asked->faults, sizeof found, cudaMemcpyDeviceToHost, stream),
            error);
        GT_TRY_CUDA(cudaStreamSynchronize(stream), error);
    }
    if (found.asymmetric_row != NO_ROW)
        return GT_FAIL(error, GT_DECLINED,
                       "CG needs a symmetric matrix, and row %u differs from its column",
                       found.asymmetric_row + 1);
    if (found.zero_diagonal_row != NO_ROW)
        return GT_FAIL(error, GT_DECLINED,
                       "Jacobi divides by the diagonal, which is zero in row %u",
                       found.zero_diagonal_row + 1);
    return GT_OK;
}
