/* Whole fits on the device, the optimiser included. */
#pragma once

#include "kernels/fit/fits.h"

/* A thread for each fit. */
KERNEL_API cudaError_t thread_fits_launch(fits f, cudaStream_t stream);

/* A warp or a block for each, with its window in shared memory. One that finishes takes the next.
 */
typedef struct team_layout {
    bool by_block;
    int blocks;
    unsigned long long *taken;
} team_layout;

/* Fills in `blocks`. cudaErrorLaunchOutOfResources means that a window does not fit. */
KERNEL_API cudaError_t team_fits_lay_out(fits f, team_layout *layout);
KERNEL_API cudaError_t team_fits_launch(fits f, team_layout layout, cudaStream_t stream);
