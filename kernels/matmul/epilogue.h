/* The bias and the activation as passes of their own over C, for a library call that has neither.
 */
#pragma once

#include "kernels/matmul/product.h"

/* Sets each row of C to the bias, for a product that adds to C. */
KERNEL_API cudaError_t matmul_bias_launch(const matmul_product *product, cudaStream_t stream);

KERNEL_API cudaError_t matmul_activation_launch(const matmul_product *product, cudaStream_t stream);
