/* The exponentials of a batch of small dense matrices, in one launch. A block takes a member from
 * its norms to its last squaring, and estimates the error. The work is in FP64 on the tensor cores,
 * for f32 too. */
#pragma once

#include "kernels/launch.h"

enum { FUSED_LARGEST_N = 128 };

/* In place of a member's count of products: the kernel cannot vouch for it, and its result is
 * unspecified. That covers NaN, overflow, and an error that may miss the tolerance. */
enum { FUSED_DOUBTED = -1 };

typedef struct fused_layout {
    int blocks;
    size_t workspace_bytes;
} fused_layout;

typedef struct fused_job {
    dense_shape shape;
    double tolerance;
    const void *a;
    void *p;
    int32_t *info;       /* for each member, as in schedule.h */
    int32_t *has_doubts; /* set to 1 if any member is doubted, and otherwise left alone */
    double *workspace;
} fused_job;

/* cudaErrorNotSupported or cudaErrorLaunchOutOfResources if this device cannot run it. */
KERNEL_API cudaError_t fused_exponential_layout(dense_shape shape, fused_layout *out);

KERNEL_API cudaError_t fused_exponential_launch(fused_job job, fused_layout layout,
                                                cudaStream_t stream);
