/* Taylor steps on the host, in FP64, for a few columns at a time. */
#pragma once

#include "kernels/exponential/schedule.h"

enum { STRIP_WIDTH = 8, STRIP_ARRAYS = 3 };

/* One row of the columns. */
typedef double strip[STRIP_WIDTH];

/* Multiplies the columns in `sum` by exp(A), and gives the products it took. They are the first of
 * STRIP_ARRAYS arrays, of which the others are scratch. */
int strip_take_steps(kernel_csr a, const taylor_schedule *schedule, strip *sum);
