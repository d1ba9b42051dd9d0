#pragma once

#include "kernels/launch.h"

/* Computes rig's answer, and spins until it has run for `nanoseconds`. */
KERNEL_API cudaError_t rig_launch(int64_t n, const double *k, const double *a, double *y,
                                  double *total, int64_t nanoseconds, cudaStream_t stream);
