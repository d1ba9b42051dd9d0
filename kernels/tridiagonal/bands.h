/* The three diagonals of a CSR matrix. */
#pragma once

#include "kernels/launch.h"

/* Each has an element for each row; the first of `lower` and the last of `upper` are zero. */
typedef struct bands {
    kernel_type type;
    int32_t rows;
    void *lower, *diagonal, *upper;
} bands;

KERNEL_API cudaError_t bands_launch(kernel_csr a, bands out, cudaStream_t stream);
