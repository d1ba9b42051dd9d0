/* The Taylor series of exp(A - shift I) applied to random sign vectors, which estimates the
 * Frobenius norm of each of its terms. */
#pragma once

#include "kernels/launch.h"

/* With 32, an estimate is under half the truth about five times in a million. */
enum { PROBES = 32, PROBE_ARRAYS = 3 };

/* Sums of squares over all the probes. They start at zero. */
typedef struct probe_squares {
    double term, sum;
} probe_squares;

/* Computes term k, for k from 1 on in order. `scratch` holds PROBE_ARRAYS * PROBES doubles a row.
 */
KERNEL_API cudaError_t probes_launch(kernel_csr a, double shift, int k, double *scratch,
                                     probe_squares *out, cudaStream_t stream);
