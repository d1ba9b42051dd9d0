/* How a kernel spreads a square of a matrix over threads. */
#ifndef KERNELS_DENSE_TILING_H
#define KERNELS_DENSE_TILING_H

#include "kernels/launch.h"

/* A group of threads holds tile x tile elements in registers, each thread per_thread x per_thread
 * of them. */
typedef struct square_tiling {
    kernel_type type;
    int tile, per_thread;
} square_tiling;

#endif
