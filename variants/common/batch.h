/* Batches of square matrices: packed, row-major, shaped (batch, n, n). */
#pragma once

#include "variants/common/variant.h"

typedef struct batch {
    gt_dtype dtype;
    int n;
    int64_t count;
} batch;

static inline batch batch_of(const gt_operand *matrices) {
    return (batch){matrices->dtype, (int)matrices->shape[1], matrices->shape[0]};
}

static inline size_t matrix_bytes(batch shape) {
    return gt_dtype_size(shape.dtype) * (size_t)shape.n * (size_t)shape.n;
}

/* Member i of any operand whose first dimension is the batch. */
static inline void *member(const gt_operand *operand, int64_t i) {
    return (char *)operand->data[GT_VALUES] +
           (size_t)(i * operand->strides[0]) * gt_dtype_size(operand->dtype);
}
