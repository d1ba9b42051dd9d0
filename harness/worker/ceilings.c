#include "harness/worker/ceilings.h"

#include "harness/worker/timer.h"
#include "kernels/measure/words.h"

#include <cublas_v2.h>
#include <math.h>

enum { N = 4096, TRIES = 4 };
static const size_t ELEMENTS = (size_t)N * N, HALF_BYTES = (size_t)512 << 20;

typedef struct buffers {
    const gpu *card;
    cublasHandle_t blas;
    char *from, *to;
    bool single;
} buffers;

static gt_status copy(void *context, gt_error *error) {
    const buffers *r = context;
    return gt_cuda_status(
        cudaMemcpyAsync(r->to, r->from, HALF_BYTES, cudaMemcpyDeviceToDevice, r->card->stream),
        "cudaMemcpyAsync", error);
}

static gt_status multiply(void *context, gt_error *error) {
    const buffers *r = context;
    const float *a32 = (const float *)r->from;
    const double *a64 = (const double *)r->from;
    const cublasStatus_t code =
        r->single ? cublasSgemm(r->blas, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &(float){1}, a32, N,
                                a32 + ELEMENTS, N, &(float){0}, (float *)r->to, N)
                  : cublasDgemm(r->blas, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &(double){1}, a64, N,
                                a64 + ELEMENTS, N, &(double){0}, (double *)r->to, N);
    return code == CUBLAS_STATUS_SUCCESS
               ? GT_OK
               : GT_FAIL(error, GT_FAILED, "gemm: %s", cublasGetStatusString(code));
}

static gt_status best_rate(buffers *r, gt_status (*run)(void *, gt_error *), const char *name,
                           double amount, gt_metrics *out, gt_error *error) {
    GT_TRY_CUDA(words_noise_launch(r->from,
                                   HALF_BYTES / (r->single ? sizeof(float) : sizeof(double)),
                                   r->single, r->card->stream),
                error);
    double best = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        timing taken = {0};
        GT_TRY(timer_measure(
            r->card,
            &(timed_work){
                .name = name, .head_start_s = r->card->head_start_s, .run = run, .context = r},
            &taken, error));
        best = fmin(best, taken.timed_s);
    }
    gt_metrics_set(out, name, amount / best);
    return GT_OK;
}

static gt_status measure(buffers *r, gt_metrics *out, gt_error *error) {
    if (cublasCreate(&r->blas) != CUBLAS_STATUS_SUCCESS ||
        cublasSetStream(r->blas, r->card->stream) != CUBLAS_STATUS_SUCCESS)
        return GT_FAIL(error, GT_FAILED, "cannot start cuBLAS");
    GT_TRY(best_rate(r, copy, "copy_bytes_per_s", 2.0 * (double)HALF_BYTES, out, error));
    GT_TRY(best_rate(r, multiply, "fp64_flops_per_s", 2.0 * N * N * N, out, error));
    r->single = true;
    return best_rate(r, multiply, "fp32_flops_per_s", 2.0 * N * N * N, out, error);
}

gt_status ceilings_measure(const gpu *card, gt_metrics *out, gt_error *error) {
    size_t available = 0;
    GT_TRY(gpu_free_bytes(card, &available, error));
    if (available < 3 * HALF_BYTES) return GT_OK;
    buffers r = {.card = card};
    GT_TRY_CUDA(cudaMalloc((void **)&r.from, 2 * HALF_BYTES), error);
    r.to = r.from + HALF_BYTES;
    gt_status status = measure(&r, out, error);
    if (r.blas && cublasDestroy(r.blas) != CUBLAS_STATUS_SUCCESS && status == GT_OK)
        status = GT_FAIL(error, GT_FAILED, "cannot stop cuBLAS");
    const cudaError_t freed = cudaFree(r.from);
    return status == GT_OK ? gt_cuda_status(freed, "cudaFree", error) : status;
}
