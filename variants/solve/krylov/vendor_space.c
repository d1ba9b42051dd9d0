/* The product is preprocessed once. Reductions write straight to pinned memory without blocking,
 * so the host waits once for each group of them. */
#include "variants/solve/krylov/vendor_space.h"

#include "variants/common/cublas.h"

#include <cusparse.h>
#include <string.h>

typedef struct state {
    cublasHandle_t blas;
    cusparseHandle_t sparse;
    cusparseSpMVAlg_t algorithm;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t in, out;
    void *buffer, *results;
    const cublas_type *type;
    bool single;
    int n;
} state;

static gt_status sparse_status(cusparseStatus_t code, const char *what, gt_error *error) {
    if (code == CUSPARSE_STATUS_SUCCESS) return GT_OK;
    return GT_FAIL(error, code == CUSPARSE_STATUS_ALLOC_FAILED ? GT_NO_MEMORY : GT_FAILED,
                   "%.*s: %s", (int)strcspn(what, "("), what, cusparseGetErrorString(code));
}
#define TRY_CUSPARSE(call, error) GT_TRY(sparse_status((call), #call, (error)))

static gt_status destroy_handle(void *handle, gt_error *error) {
    return sparse_status(cusparseDestroy(handle), "cusparseDestroy", error);
}

static gt_status destroy_matrix(void *matrix, gt_error *error) {
    return sparse_status(cusparseDestroySpMat(matrix), "cusparseDestroySpMat", error);
}

static gt_status destroy_vector(void *vector, gt_error *error) {
    return sparse_status(cusparseDestroyDnVec(vector), "cusparseDestroyDnVec", error);
}

static gt_status create(krylov *k, gt_error *error) {
    state *s = k->space_state;
    *s = (state){.algorithm = param_is(k->plan, "spmv", "alg2") ? CUSPARSE_SPMV_CSR_ALG2
                                                                : CUSPARSE_SPMV_CSR_ALG1,
                 .type = cublas_type_of(k->a.dtype),
                 .single = gt_dtype_is_single(k->a.dtype),
                 .n = (int)k->a.shape[0]};
    GT_TRY(cublas_open(k->plan, gt_plan_stream(k->plan), &s->blas, error));
    TRY_CUSPARSE(cusparseCreate(&s->sparse), error);
    GT_TRY(gt_plan_own(k->plan, s->sparse, destroy_handle, error));
    TRY_CUSPARSE(cusparseSetStream(s->sparse, gt_plan_stream(k->plan)), error);
    TRY_CUSPARSE(cusparseCreateDnVec(&s->in, s->n, k->vectors[0], s->type->data), error);
    GT_TRY(gt_plan_own(k->plan, s->in, destroy_vector, error));
    TRY_CUSPARSE(cusparseCreateDnVec(&s->out, s->n, k->vectors[1], s->type->data), error);
    GT_TRY(gt_plan_own(k->plan, s->out, destroy_vector, error));
    return gt_plan_alloc(k->plan, GT_PINNED_MEMORY, MOST_DOTS * sizeof(double), &s->results, error);
}

static gt_status point_at(const state *s, const void *x, void *y, gt_error *error) {
    TRY_CUSPARSE(cusparseDnVecSetValues(s->in, (void *)x), error);
    TRY_CUSPARSE(cusparseDnVecSetValues(s->out, y), error);
    return GT_OK;
}

static gt_status prepare(krylov *k, gt_error *error) {
    state *s = k->space_state;
    const cublas_type *type = s->type;
    size_t bytes = 0;
    GT_TRY(point_at(s, k->vectors[0], k->vectors[1], error));
    TRY_CUSPARSE(cusparseCreateCsr(&s->matrix, s->n, s->n, k->a.nonzeros, k->a.data[GT_ROW_STARTS],
                                   k->a.data[GT_COLUMNS], k->a.data[GT_VALUES], CUSPARSE_INDEX_32I,
                                   CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type->data),
                 error);
    GT_TRY(gt_plan_own(k->plan, s->matrix, destroy_matrix, error));
    TRY_CUSPARSE(cusparseSpMV_bufferSize(s->sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, type->one,
                                         s->matrix, s->in, type->zero, s->out, type->data,
                                         s->algorithm, &bytes),
                 error);
    GT_TRY(gt_plan_alloc(k->plan, GT_DEVICE_MEMORY, bytes, &s->buffer, error));
    TRY_CUSPARSE(cusparseSpMV_preprocess(s->sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, type->one,
                                         s->matrix, s->in, type->zero, s->out, type->data,
                                         s->algorithm, s->buffer),
                 error);
    return GT_OK;
}

static gt_status multiply(krylov *k, const void *x, void *y, gt_error *error) {
    const state *s = k->space_state;
    GT_TRY(point_at(s, x, y, error));
    TRY_CUSPARSE(cusparseSpMV(s->sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, s->type->one, s->matrix,
                              s->in, s->type->zero, s->out, s->type->data, s->algorithm, s->buffer),
                 error);
    return GT_OK;
}

static gt_status jacobi(krylov *k, const void *x, void *y, gt_error *error) {
    const state *s = k->space_state;
    const void *inverse = k->inspection.inverse_diagonal;
    if (s->single)
        TRY_CUBLAS(cublasSdgmm(s->blas, CUBLAS_SIDE_LEFT, s->n, 1, x, s->n, inverse, 1, y, s->n),
                   error);
    else
        TRY_CUBLAS(cublasDdgmm(s->blas, CUBLAS_SIDE_LEFT, s->n, 1, x, s->n, inverse, 1, y, s->n),
                   error);
    return GT_OK;
}

static gt_status combine(krylov *k, double a, const void *x, double b, void *y, gt_error *error) {
    const state *s = k->space_state;
    const float a32 = (float)a, b32 = (float)b;
    if (b == 0)
        GT_TRY_CUDA(cudaMemsetAsync(y, 0, (size_t)s->n * gt_dtype_size(k->a.dtype),
                                    gt_plan_stream(k->plan)),
                    error);
    else if (b != 1)
        GT_TRY(cublas_status(s->single ? cublasSscal(s->blas, s->n, &b32, y, 1)
                                       : cublasDscal(s->blas, s->n, &b, y, 1),
                             "scal", error));
    if (a == 0) return GT_OK;
    return cublas_status(s->single ? cublasSaxpy(s->blas, s->n, &a32, x, 1, y, 1)
                                   : cublasDaxpy(s->blas, s->n, &a, x, 1, y, 1),
                         "axpy", error);
}

static gt_status dots(krylov *k, int count, const dot_pair *pairs, double *out, gt_error *error) {
    const state *s = k->space_state;
    cublasStatus_t code = CUBLAS_STATUS_SUCCESS;
    TRY_CUBLAS(cublasSetPointerMode(s->blas, CUBLAS_POINTER_MODE_DEVICE), error);
    for (int i = 0; i < count && code == CUBLAS_STATUS_SUCCESS; i++)
        code =
            s->single
                ? cublasSdot(s->blas, s->n, pairs[i].x, 1, pairs[i].y, 1, (float *)s->results + i)
                : cublasDdot(s->blas, s->n, pairs[i].x, 1, pairs[i].y, 1, (double *)s->results + i);
    TRY_CUBLAS(cublasSetPointerMode(s->blas, CUBLAS_POINTER_MODE_HOST), error);
    GT_TRY(cublas_status(code, "dot", error));
    GT_TRY_CUDA(cudaStreamSynchronize(gt_plan_stream(k->plan)), error);
    for (int i = 0; i < count; i++) out[i] = gt_real_at(s->results, s->single, i);
    return GT_OK;
}

static gt_status norm(krylov *k, const void *x, double *out, gt_error *error) {
    const state *s = k->space_state;
    GT_TRY(cublas_status(s->single ? cublasSnrm2(s->blas, s->n, x, 1, s->results)
                                   : cublasDnrm2(s->blas, s->n, x, 1, s->results),
                         "nrm2", error));
    *out = gt_real_at(s->results, s->single, 0);
    return GT_OK;
}

const krylov_space vendor_space = {.state_size = sizeof(state),
                                   .create = create,
                                   .prepare = prepare,
                                   .multiply = multiply,
                                   .jacobi = jacobi,
                                   .combine = combine,
                                   .dots = dots,
                                   .norm = norm};
