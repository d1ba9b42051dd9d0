/* OpenBLAS over a batch. */
#pragma once

#include "variants/common/batch.h"

/* Calls work(context, i, thread) for each member. Up to `threads` share the members, and each
 * OpenBLAS call then keeps to its own. With one, the calls come in turn, and OpenBLAS may use every
 * core. */
void openblas_for_members(int64_t count, int threads,
                          void (*work)(const void *context, int64_t i, int thread),
                          const void *context);

double sum_of_squares(gt_dtype dtype, const void *values, int64_t count);

/* c = a b, row-major. */
void openblas_product(batch shape, const void *a, const void *b, void *c);
