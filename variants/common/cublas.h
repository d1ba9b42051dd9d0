/* cuBLAS handles that a plan owns, and the constants that go with each dtype. */
#pragma once

#include "variants/common/variant.h"

#include <cublas_v2.h>

typedef struct cublas_type {
    cudaDataType data;
    cublasComputeType_t compute; /* full precision: never TF32 */
    const void *one, *zero;
} cublas_type;

const cublas_type *cublas_type_of(gt_dtype dtype);

/* A real number as NVIDIA's libraries take it for a dtype: by its address. */
typedef union cublas_scalar {
    float single[2];
    _Alignas(16) double twice[2];
} cublas_scalar;

static inline cublas_scalar cublas_scalar_of(gt_dtype dtype, double value) {
    return gt_dtype_is_single(dtype) ? (cublas_scalar){.single = {(float)value}}
                                     : (cublas_scalar){.twice = {value}};
}

gt_status cublas_status(cublasStatus_t code, const char *what, gt_error *error);
#define TRY_CUBLAS(call, error) GT_TRY(cublas_status((call), #call, (error)))

/* Makes the call for the dtype, such as cublasSgetrfBatched, and gives its status. */
#define CALL_FOR_DTYPE(dtype, status_of, prefix, name, error, ...)                                 \
    ((dtype) == GT_F32   ? status_of(prefix##S##name(__VA_ARGS__), #prefix "S" #name, error)       \
     : (dtype) == GT_F64 ? status_of(prefix##D##name(__VA_ARGS__), #prefix "D" #name, error)       \
     : (dtype) == GT_C64 ? status_of(prefix##C##name(__VA_ARGS__), #prefix "C" #name, error)       \
                         : status_of(prefix##Z##name(__VA_ARGS__), #prefix "Z" #name, error))
#define CUBLAS_FOR_DTYPE(dtype, ...) CALL_FOR_DTYPE(dtype, cublas_status, cublas, __VA_ARGS__)

/* The handle has a workspace of its own, so its calls can be captured in a graph. */
gt_status cublas_open(gt_plan *plan, cudaStream_t stream, cublasHandle_t *out, gt_error *error);
