/* The arrays of pointers that cuBLAS's and cuSOLVER's batched calls take. */
#pragma once

#include "kernels/launch.h"

enum { MOST_POINTER_LISTS = 3 };

typedef struct pointer_lists {
    int count;
    void *base[MOST_POINTER_LISTS];
    size_t stride[MOST_POINTER_LISTS]; /* in bytes */
} pointer_lists;

/* out[list * batch + i] = base[list] + i * stride[list] */
KERNEL_API cudaError_t pointers_launch(pointer_lists lists, int64_t batch, void **out,
                                       cudaStream_t stream);
