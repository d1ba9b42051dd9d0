/* One step of Horner's rule on a panel: a few columns of a row-major matrix, few enough to stay in
 * L2 from one step to the next. */
#pragma once

#include "kernels/launch.h"

/* With `at` NULL it stands for those columns of the identity. */
typedef struct panel {
    void *at;
    kernel_type type;
    int64_t row_bytes;
} panel;

/* out = scale (base + factor (A - shift I) in), in the arithmetic of `out`, which is at least as
 * wide as `in`. `base` has the type of `out`. */
typedef struct panel_step {
    kernel_csr a;
    panel in, base, out;
    int first, width; /* the columns */
    double scale, factor, shift;
    bool is_last;   /* so `out` need not stay in the cache */
    bool without_a; /* leaves A out, for a library to add */
} panel_step;

KERNEL_API cudaError_t panel_step_launch(panel_step step, cudaStream_t stream);

/* Adds `scale` times the identity to `out`. */
KERNEL_API cudaError_t panel_diagonal_launch(panel_step step, cudaStream_t stream);
