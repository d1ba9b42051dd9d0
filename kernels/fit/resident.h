/* Whole fits on the device, the optimiser included. */
#pragma once

#include "kernels/fit/divided.h"
#include "kernels/fit/fits.h"

/* A thread for each fit. */
KERNEL_API cudaError_t thread_fits_launch(fits f, cudaStream_t stream);

/* A warp or a block for each, with its window in shared memory. One that finishes takes the next.
 *
 * A fit that needs its other starts takes ten times as long, and could run on alone after the rest
 * are done. So the last fits leave those to a second pass, in which each start has a team. A third
 * joins them. */
typedef struct team_grid {
    bool by_block;
    int blocks;
} team_grid;

typedef struct team_counters {
    unsigned long long taken[3]; /* in each pass */
    int divided;
} team_counters;

typedef struct team_layout {
    team_grid first, later; /* for the first pass, and for the others */
    int most_divided;
    team_counters *counters;
    divided_search *divided;
} team_layout;

/* Fills in all but the pointers. cudaErrorLaunchOutOfResources means that a window does not fit. */
KERNEL_API cudaError_t team_fits_lay_out(fits f, bool by_block, team_layout *layout);
KERNEL_API cudaError_t team_fits_launch(fits f, team_layout layout, cudaStream_t stream);
