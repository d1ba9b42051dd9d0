/* Turns counts into starts. */
#pragma once

#include "kernels/launch.h"

typedef struct scan_workspace {
    void *at;
    size_t bytes;
} scan_workspace;

/* Enough for `count` counts, or fewer. */
KERNEL_API cudaError_t scan_bytes(int64_t count, size_t *bytes);

/* In place. `counts` has one more element, which gets the total. Sums stop at INT32_MAX. */
KERNEL_API cudaError_t scan_launch(int32_t *counts, int64_t count, scan_workspace workspace,
                                   cudaStream_t stream);
