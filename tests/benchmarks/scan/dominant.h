#pragma once

#include "kernels/launch.h"

/* Puts an entry of 3 sqrt(n) in each row and column of matrices of noise, off the diagonal. They
 * then need pivoting, and are well conditioned, so that no member takes the slow second pass. */
KERNEL_API cudaError_t dominant_launch(void *matrices, int64_t batch, int n, bool single,
                                       bool is_complex, cudaStream_t stream);
