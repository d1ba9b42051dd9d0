/* OpenBLAS over a batch. */
#ifndef VARIANTS_COMMON_OPENBLAS_H
#define VARIANTS_COMMON_OPENBLAS_H

#include "variants/common/batch.h"

#define PARALLEL_PARAM                                                                             \
    { "parallel", "what the threads share: the batch, or each matrix", NAMES("batch", "matrix") }

/* Calls work(context, i, thread) for each member. With `over_batch`, OpenMP's threads share the
 * members and each OpenBLAS call keeps to one; otherwise the calls come in turn and OpenBLAS may
 * use them all. */
void openblas_for_members(int64_t count, bool over_batch,
                          void (*work)(const void *context, int64_t i, int thread),
                          const void *context);

/* c = a b, row-major. */
void openblas_product(batch shape, const void *a, const void *b, void *c);

#endif
