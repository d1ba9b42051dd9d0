#include "variants/expm/dense/on_device.h"

#include "kernels/sparse/convert.h"

static kernel_type type_of(const algebra *al) {
    return al->precision == SINGLE ? KERNEL_F32 : KERNEL_F64;
}

static gt_status create(algebra *al, gt_error *error) {
    GT_TRY(host_alloc(al->plan, sizeof(device_state), &al->state, error));
    device_state *s = al->state;
    s->dtype = al->precision == SINGLE ? GT_F32 : GT_F64;
    GT_TRY(cublas_open(al->plan, gt_plan_stream(al->plan), &s->blas, error));
    return device_alloc(al->plan, MOST_SURVEYS * sizeof *s->surveys, &s->surveys, error);
}

static gt_status add_up(const algebra *al, kernel_type of_terms, square_sum sum, kernel_type of_out,
                        void *out, gt_error *error) {
    GT_TRY_CUDA(square_sum_launch(al->n, of_terms, sum, of_out, out, gt_plan_stream(al->plan)),
                error);
    return GT_OK;
}

static square_sum copy_of(const void *matrix) {
    return (square_sum){.count = 1, .factors = {1}, .matrices = {matrix}};
}

static gt_status load(algebra *al, const gt_operand *from, void *to, gt_error *error) {
    if (from->format == GT_DENSE)
        return add_up(al, kernel_type_of(from->dtype), copy_of(from->data[GT_VALUES]), type_of(al),
                      to, error);
    GT_TRY_CUDA(
        csr_to_dense_launch(kernel_csr_of(from), type_of(al), false, to, gt_plan_stream(al->plan)),
        error);
    return GT_OK;
}

static gt_status store(algebra *al, const void *from, const gt_operand *to, gt_error *error) {
    return add_up(al, type_of(al), copy_of(from), kernel_type_of(to->dtype), to->data[GT_VALUES],
                  error);
}

/* cuBLAS is column-major, so it computes c' = b' a'. */
static gt_status multiply(algebra *al, double factor, const void *a, const void *b, double keep,
                          void *c, gt_error *error) {
    const device_state *s = al->state;
    const cublas_type *type = cublas_type_of(s->dtype);
    const cublas_scalar alpha = cublas_scalar_of(s->dtype, factor),
                        beta = cublas_scalar_of(s->dtype, keep);
    const int n = (int)al->n;
    TRY_CUBLAS(cublasGemmEx(s->blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &alpha, b, type->data, n, a,
                            type->data, n, &beta, c, type->data, n, type->compute,
                            CUBLAS_GEMM_DEFAULT),
               error);
    return GT_OK;
}

static gt_status add(algebra *al, long double identity, int count, const term *terms, void *out,
                     gt_error *error) {
    square_sum sum = {.identity = (double)identity, .count = count};
    for (int i = 0; i < count; i++) {
        sum.factors[i] = (double)terms[i].factor;
        sum.matrices[i] = terms[i].matrix;
    }
    return add_up(al, type_of(al), sum, type_of(al), out, error);
}

static gt_status survey(algebra *al, int count, void *const *matrices, double identity,
                        square_survey *out, gt_error *error) {
    const device_state *s = al->state;
    const size_t bytes = (size_t)count * sizeof *out;
    cudaStream_t stream = gt_plan_stream(al->plan);
    GT_TRY_CUDA(cudaMemsetAsync(s->surveys, 0, bytes, stream), error);
    for (int i = 0; i < count; i++)
        GT_TRY_CUDA(
            square_survey_launch(al->n, type_of(al), matrices[i], identity, s->surveys + i, stream),
            error);
    return device_read(al->plan, out, s->surveys, bytes, error);
}

static gt_status magnitudes(algebra *al, const void *matrix, double identity, void *out,
                            gt_error *error) {
    const square_sum sum = {
        .identity = identity, .count = 1, .factors = {1}, .matrices = {matrix}, .absolute = true};
    return add_up(al, type_of(al), sum, type_of(al), out, error);
}

static gt_status frobenius(algebra *al, const void *matrix, double *out, gt_error *error) {
    const device_state *s = al->state;
    if (al->precision == DOUBLE)
        return cublas_status(cublasDnrm2_64(s->blas, al->n * al->n, matrix, 1, out), "nrm2", error);
    float norm = 0;
    GT_TRY(cublas_status(cublasSnrm2_64(s->blas, al->n * al->n, matrix, 1, &norm), "nrm2", error));
    *out = norm;
    return GT_OK;
}

const algebra_ops device_algebra = {create, load,   store,      multiply,
                                    add,    survey, magnitudes, frobenius};
