/* Small steps between library calls on a batch of packed n x n matrices. The libraries see each
 * matrix transposed, which changes none of these. */
#pragma once

#include "kernels/launch.h"

KERNEL_API cudaError_t identities_launch(dense_shape shape, void *out, cudaStream_t stream);

/* Conjugates a batch of vectors. */
KERNEL_API cudaError_t conjugates_launch(dense_shape shape, const void *in, void *out,
                                         cudaStream_t stream);
