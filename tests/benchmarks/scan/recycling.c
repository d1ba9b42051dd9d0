/* A scan makes some 20,000 plans, and making one takes longer than running it: the time goes to
 * cudaMalloc, cudaFree and cuBLAS's handles. A program's own definition of a function comes before
 * a shared library's, so the plans get these, which use the same memory and handles over again.
 * Nothing that is timed calls them. They are for one thread. */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdbool.h>

#define ORIGINAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

enum { MOST_BLOCKS = 256, MOST_HANDLES = 16 };

static struct block {
    void *memory;
    size_t bytes;
    bool is_free;
} blocks[MOST_BLOCKS];
static int block_count;

static cublasHandle_t spare_handles[MOST_HANDLES];
static int spare_count;

/* Sizes go up to a power of two, so that a few blocks serve every n. */
cudaError_t cudaMalloc(void **devPtr, size_t size) {
    size_t bytes = 1 << 20;
    while (bytes < size && 2 * bytes > bytes) bytes *= 2;
    for (struct block *b = blocks; b < blocks + block_count; b++) {
        if (!b->is_free || b->bytes != bytes) continue;
        b->is_free = false;
        *devPtr = b->memory;
        return cudaSuccess;
    }
    const cudaError_t code = ORIGINAL(cudaMalloc)(devPtr, bytes < size ? size : bytes);
    if (code == cudaSuccess && block_count < MOST_BLOCKS)
        blocks[block_count++] = (struct block){*devPtr, bytes, false};
    return code;
}

cudaError_t cudaFree(void *devPtr) {
    for (struct block *b = blocks; b < blocks + block_count; b++) {
        if (b->memory != devPtr) continue;
        b->is_free = true;
        return cudaDeviceSynchronize(); /* as the original does */
    }
    return ORIGINAL(cudaFree)(devPtr);
}

/* Each plan gives its handle a stream and a workspace. The rest of its settings are put back. */
cublasStatus_t cublasCreate_v2(cublasHandle_t *handle) {
    if (spare_count == 0) return ORIGINAL(cublasCreate_v2)(handle);
    *handle = spare_handles[--spare_count];
    const cublasStatus_t code = cublasSetPointerMode(*handle, CUBLAS_POINTER_MODE_HOST);
    return code == CUBLAS_STATUS_SUCCESS ? cublasSetMathMode(*handle, CUBLAS_DEFAULT_MATH) : code;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
    if (spare_count == MOST_HANDLES) return ORIGINAL(cublasDestroy_v2)(handle);
    spare_handles[spare_count++] = handle;
    return CUBLAS_STATUS_SUCCESS;
}
