/* The random right-hand sides on which a solver measures how much A's inverse magnifies. */
#pragma once

#include "kernels/launch.h"

/* Uniform, with mean 0 and variance 1. It is the same in every run. */
KERNEL_INLINE double probe_noise(int64_t row) {
    uint64_t z = ((uint64_t)row + 1) * 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return (double)(int64_t)(z ^ z >> 31) * 0x1p-63 * 1.7320508075688772;
}

/* b[row] = probe_noise(first + row) * row_sizes[row] * factor */
KERNEL_API cudaError_t probe_launch(kernel_type type, int64_t first, int64_t rows,
                                    const double *row_sizes, double factor, void *b,
                                    cudaStream_t stream);
