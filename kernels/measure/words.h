/* Kernels over raw 32-bit words, for the harness's own needs. */
#pragma once

#include "kernels/launch.h"

/* Adds to *sum, on the device, a hash of the words, their positions and `salt`. The last word may
 * be short. */
KERNEL_API cudaError_t words_hash_launch(const void *words, size_t bytes, uint64_t salt,
                                         uint64_t *sum, cudaStream_t stream);

/* Fills a buffer with FP32 or FP64 values in (-1, 1). */
KERNEL_API cudaError_t words_noise_launch(void *values, size_t count, bool single,
                                          cudaStream_t stream);

/* Reads a buffer of zeros, which leaves L2 full of clean lines that nobody wants. Writing it would
 * leave dirty ones, whose write-back the next kernel would pay for. */
KERNEL_API cudaError_t words_read_launch(void *zeros, size_t bytes, cudaStream_t stream);
