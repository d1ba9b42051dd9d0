/* Lays a batch along the diagonal of one column-major matrix of order batch * n, and takes the
 * inverses back. */
#pragma once

#include "kernels/launch.h"

/* Also fills `identities`, of (batch * n) x n, with identities one above the other: solving for it
 * gives every inverse. */
KERNEL_API cudaError_t diagonal_spread_launch(dense_shape shape, const void *members, void *large,
                                              void *identities, cudaStream_t stream);

/* After LU, replaces each pivot that cannot be divided by with one, and sets its member's `info`.
 * The infinity would otherwise meet the zeros off the diagonal, and spread NaN to every other
 * member. */
KERNEL_API cudaError_t diagonal_isolate_launch(dense_shape shape, void *large, int32_t *info,
                                               cudaStream_t stream);

KERNEL_API cudaError_t diagonal_collect_launch(dense_shape shape, const void *identities,
                                               void *members, cudaStream_t stream);
