#include <cublas_v2.h>

// Each plan loads a copy of this file's code, so each has a handle of its own.
static struct Handle {
    cublasHandle_t value = nullptr;
    ~Handle() { cublasDestroy(value); }
} handle;

// cuBLAS is column-major, so it is given the transposed product.
cublasStatus_t product(int m, int n, int k, const __half *a, const __half *b, float *c,
                       cudaStream_t stream) {
    const float one = 1, zero = 0;
    if (!handle.value) {
        cublasStatus_t status = cublasCreate(&handle.value);
        if (status == CUBLAS_STATUS_SUCCESS) status = cublasSetStream(handle.value, stream);
        if (status != CUBLAS_STATUS_SUCCESS) return status;
    }
    return cublasGemmEx(handle.value, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, CUDA_R_16F, n, a,
                        CUDA_R_16F, k, &zero, c, CUDA_R_32F, n, CUBLAS_COMPUTE_32F,
                        CUBLAS_GEMM_DEFAULT);
}
