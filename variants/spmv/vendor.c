#include "variants/spmv/vendor.h"

#include "variants/common/cublas.h"
#include "variants/common/device.h"
#include "variants/spmv/spmv.h"

#define AS_IT_IS CUSPARSE_OPERATION_NON_TRANSPOSE

/* What the calls of SpMV, or of SpMM, all start with. */
#define SPMV_ARGUMENTS(p)                                                                          \
    (p)->handle, AS_IT_IS, (p)->one, (p)->matrix, (p)->x.vector, (p)->zero, (p)->y.vector,         \
        (p)->type, (p)->spmv
#define SPMM_ARGUMENTS(p)                                                                          \
    (p)->handle, AS_IT_IS, AS_IT_IS, (p)->one, (p)->matrix, (p)->x.matrix, (p)->zero,              \
        (p)->y.matrix, (p)->type, (p)->spmm

DEFINE_RELEASE(destroy_sparse, cusparse_status, cusparseDestroySpMat)
DEFINE_RELEASE(destroy_dense, cusparse_status, cusparseDestroyDnMat)

gt_status vendor_status(cusparseStatus_t code, const char *what, gt_error *error) {
    const gt_status status = cusparse_status(code, what, error);
    return code == CUSPARSE_STATUS_NOT_SUPPORTED ? GT_DECLINED : status;
}

static gt_status create_dense(gt_plan *plan, const gt_operand *layout, int block, vendor_dense *out,
                              gt_error *error) {
    const int64_t rows = (layout->shape[0] + block - 1) / block * block, count = vectors_in(layout);
    out->bytes = gt_operand_bytes(layout);
    out->is_padded = rows > layout->shape[0];
    GT_TRY(device_zeros(plan, (size_t)(rows * count) * gt_dtype_size(layout->dtype), &out->copy,
                        error));
    if (count == 1)
        return cusparse_vector(plan, layout->dtype, rows, out->copy, &out->vector, error);
    TRY_VENDOR(cusparseCreateDnMat(&out->matrix, rows, count, count, out->copy,
                                   cublas_type_of(layout->dtype)->data, CUSPARSE_ORDER_ROW),
               error);
    return gt_plan_own(plan, out->matrix, destroy_dense, error);
}

gt_status vendor_create(gt_plan *plan, const gt_operand *operands, int block, vendor_product *out,
                        gt_error *error) {
    const gt_operand *a = &operands[SPMV_A];
    *out = (vendor_product){.type = cublas_type_of(a->dtype)->data,
                            .one = cublas_type_of(a->dtype)->one,
                            .zero = cublas_type_of(a->dtype)->zero,
                            .vectors = vectors_in(&operands[SPMV_X]),
                            .spare_bytes = (size_t)(a->nonzeros + a->shape[0]) / 2 + (1 << 16)};
    GT_TRY(cusparse_open(plan, &out->handle, error));
    GT_TRY(create_dense(plan, &operands[SPMV_X], block, &out->x, error));
    GT_TRY(create_dense(plan, &operands[SPMV_Y], block, &out->y, error));
    return device_alloc(plan, out->spare_bytes, &out->spare, error);
}

gt_status vendor_reserve(gt_plan *plan, vendor_product *product, size_t bytes, gt_error *error) {
    product->workspace = product->spare;
    return bytes <= product->spare_bytes ? GT_OK
                                         : device_alloc(plan, bytes, &product->workspace, error);
}

static gt_status point_at(const vendor_dense *dense, const void *values, gt_error *error) {
    if (dense->vector)
        TRY_VENDOR(cusparseDnVecSetValues(dense->vector, (void *)values), error);
    else
        TRY_VENDOR(cusparseDnMatSetValues(dense->matrix, (void *)values), error);
    return GT_OK;
}

gt_status vendor_prepare(gt_plan *plan, vendor_product *product, cusparseSpMatDescr_t matrix,
                         bool preprocess, gt_error *error) {
    size_t bytes = 0;
    GT_TRY(gt_plan_own(plan, matrix, destroy_sparse, error));
    product->matrix = matrix;
    GT_TRY(point_at(&product->x, product->x.copy, error));
    GT_TRY(point_at(&product->y, product->y.copy, error));
    if (product->vectors == 1)
        TRY_VENDOR(cusparseSpMV_bufferSize(SPMV_ARGUMENTS(product), &bytes), error);
    else
        TRY_VENDOR(cusparseSpMM_bufferSize(SPMM_ARGUMENTS(product), &bytes), error);
    GT_TRY(vendor_reserve(plan, product, bytes, error));
    if (preprocess && product->vectors > 1)
        TRY_VENDOR(cusparseSpMM_preprocess(SPMM_ARGUMENTS(product), product->workspace), error);
#if CUDART_VERSION >= 12040 /* It is optional, and older toolkits lack it. */
    if (preprocess && product->vectors == 1)
        TRY_VENDOR(cusparseSpMV_preprocess(SPMV_ARGUMENTS(product), product->workspace), error);
#endif
    return GT_OK;
}

gt_status vendor_multiply(gt_plan *plan, const void *x, void *y, gt_error *error) {
    const vendor_product *product = gt_plan_state(plan);
    GT_TRY(point_at(&product->x, x, error));
    GT_TRY(point_at(&product->y, y, error));
    if (product->vectors == 1)
        TRY_CUSPARSE(cusparseSpMV(SPMV_ARGUMENTS(product), product->workspace), error);
    else
        TRY_CUSPARSE(cusparseSpMM(SPMM_ARGUMENTS(product), product->workspace), error);
    return GT_OK;
}

static void *usable(const vendor_dense *dense, void *own) {
    return dense->is_padded || (uintptr_t)own % 16 ? dense->copy : own;
}

gt_status vendor_run_with(gt_plan *plan, const gt_operand *operands, vendor_call *multiply,
                          gt_error *error) {
    const vendor_product *product = gt_plan_state(plan);
    cudaStream_t stream = gt_plan_stream(plan);
    void *x = operands[SPMV_X].data[GT_VALUES], *y = operands[SPMV_Y].data[GT_VALUES],
         *in = usable(&product->x, x), *out = usable(&product->y, y);
    if (operands[SPMV_A].nonzeros == 0)
        return gt_cuda_status(cudaMemsetAsync(y, 0, product->y.bytes, stream), "clearing y", error);
    if (in != x) GT_TRY(device_copy(in, x, product->x.bytes, stream, error));
    GT_TRY(multiply(plan, in, out, error));
    return out == y ? GT_OK : device_copy(y, out, product->y.bytes, stream, error);
}

gt_status vendor_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return vendor_run_with(plan, operands, vendor_multiply, error);
}
