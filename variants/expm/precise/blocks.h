/* exp(A) x in double-double for a matrix of small blocks along its diagonal, such as a stiff
 * diagonal matrix or the reactions in many cells. Each block is squared alone, so n has no limit.
 */
#pragma once

#include "variants/expm/precise/job.h"

size_t blocks_workspace_bytes(void);

/* The multiply-adds that it takes at most; infinite if the matrix, in CSR, has no such form. */
double blocks_work(const precise_job *job, long double norm);

/* Replaces x with the result, in which an overflow leaves infinities. The work must be finite. */
void blocks_compute(const precise_job *job, long double *x, precise_outcome *out);
