/* What every launcher shares. A launcher returns a cudaError_t, and does not wait for its kernel.
 */
#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
#define KERNEL_API extern "C"
#else
#define KERNEL_API extern
#endif

/* For a rule that host code and kernels must share. A kernel can have a constant one worked out
 * when it is compiled. */
#ifdef __CUDACC__
#define KERNEL_INLINE __host__ __device__ inline
#define KERNEL_CONSTANT __host__ __device__ constexpr
#else
#define KERNEL_INLINE static inline
#define KERNEL_CONSTANT static inline
#endif

/* Returns from the calling launcher if `call` fails. */
#define KERNEL_TRY(call)                                                                           \
    do {                                                                                           \
        const cudaError_t kernel_tried = (call);                                                   \
        if (kernel_tried != cudaSuccess) return kernel_tried;                                      \
    } while (0)

typedef enum kernel_type {
    KERNEL_F32 = 0,
    KERNEL_F64 = 1,
    KERNEL_C64 = 2,
    KERNEL_C128 = 3
} kernel_type;

KERNEL_INLINE bool type_is_single(kernel_type type) {
    return type == KERNEL_F32 || type == KERNEL_C64;
}

KERNEL_INLINE double roundoff_of(kernel_type type) {
    return type_is_single(type) ? 0x1p-24 : 0x1p-53;
}

/* A batch of packed n x n matrices. */
typedef struct dense_shape {
    kernel_type type;
    int n;
    int64_t batch;
} dense_shape;

/* Indices are from zero, and ascend within a row. */
typedef struct kernel_csr {
    kernel_type type;
    int32_t rows;
    const int32_t *row_starts, *columns;
    const void *values;
} kernel_csr;
