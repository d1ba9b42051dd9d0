/* exp(A), or exp(A) x, in double-double on the host, with an estimate of its own error. It is the
 * checks' reference, and as precise-cpu the last resort where FP64 cannot meet the tolerance. Only
 * `fused` shares this code, for the members that its kernel doubts. */
#pragma once

#include <gputune/status.h>

#include "variants/expm/precise/squaring.h"

size_t precise_workspace_bytes(int64_t n, int columns);

/* A must be in CSR unless all of exp(A) is wanted. Replaces x, which is row-major, with a result
 * that meets the tolerance once it is rounded to `dtype`. Gives GT_DECLINED if that would take too
 * long, and GT_INVALID for input that is not finite, a result that overflows, or a tolerance that
 * is out of reach. */
gt_status precise_compute(const precise_job *job, gt_dtype dtype, long double *x,
                          precise_outcome *out, gt_error *error);
