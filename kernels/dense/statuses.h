/* Flags each member that is doubted (see singular.h) after library calls have done the work. */
#pragma once

#include "kernels/launch.h"

/* `statuses` arrives holding the library's own reports, where anything but zero flags the member.
 */
KERNEL_API cudaError_t inverse_statuses_launch(dense_shape shape, const void *a,
                                               const void *inverse, int32_t *statuses,
                                               cudaStream_t stream);

typedef struct chain_ending {
    const void *factors; /* LU of the products */
    const void *w;       /* w' = y' P^-1 */
    const void *a, *b, *x, *y;
    void *z; /* gets w' x, unless it is NULL */
    int32_t *statuses;
} chain_ending;

KERNEL_API cudaError_t chain_end_launch(dense_shape shape, chain_ending ending,
                                        cudaStream_t stream);
