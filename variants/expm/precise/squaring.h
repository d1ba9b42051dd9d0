/* Scaling and squaring in double-double. Its work grows with n^3 and the logarithm of the norm. */
#pragma once

#include "variants/expm/precise/job.h"

enum { LARGEST_SQUARED_N = 2048 };

size_t squaring_workspace_bytes(int64_t n);

/* The multiply-adds that it takes at most. `norm` is the largest sum of magnitudes in a row. */
double squaring_work(int64_t n, long double norm);

/* Replaces x with the result, in which an overflow leaves infinities. False, with x as it was, as
 * soon as that is bound to take over `most_work` multiply-adds. */
bool squaring_compute(const precise_job *job, long double norm, double most_work, long double *x,
                      precise_outcome *out);
