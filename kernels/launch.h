/* What every launcher shares. A launcher returns a cudaError_t, and does not wait for its kernel.
 */
#ifndef KERNELS_LAUNCH_H
#define KERNELS_LAUNCH_H

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
#define KERNEL_API extern "C"
#else
#define KERNEL_API
#endif

typedef enum kernel_type {
    KERNEL_F32 = 0,
    KERNEL_F64 = 1,
    KERNEL_C64 = 2,
    KERNEL_C128 = 3
} kernel_type;

/* Indices are from zero, and ascend within a row. */
typedef struct kernel_csr {
    kernel_type type;
    int32_t rows;
    const int32_t *row_starts, *columns;
    const void *values;
} kernel_csr;

#endif
