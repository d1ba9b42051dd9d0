/* The first steps of Horner's rule, while the powers of A are still sparse: each row follows its
 * paths through A, instead of gathering rows that are nearly all zeros. */
#pragma once

#include "kernels/launch.h"

enum { DEEPEST_PATHS = 5, MOST_OPEN_PATHS = 2048 };

/* With B = A - shift I, computes I + f0 B (I + f1 B (...)) to `depth` factors. No row may have more
 * than MOST_OPEN_PATHS paths of any length under `depth`.
 *
 * `out` is n x n in A's type. Each panel of `width` columns, a power of two, is stored in `type`,
 * at the start of the place that those columns have in each row. */
typedef struct paths_job {
    kernel_csr a;
    double shift, factors[DEEPEST_PATHS];
    int depth, width;
    kernel_type type;
    void *out;
} paths_job;

/* A row must fit in shared memory; cudaErrorLaunchOutOfResources says that it does not. */
KERNEL_API cudaError_t paths_reserve(kernel_type of_a, kernel_type type, int32_t rows);
KERNEL_API cudaError_t paths_launch(paths_job job, cudaStream_t stream);
