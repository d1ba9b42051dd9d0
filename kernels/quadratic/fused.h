/* The packed product in ordinary arithmetic, with the maximum taken from the registers. */
#pragma once

#include "kernels/quadratic/forms.h"
#include "kernels/quadratic/split.h"

typedef struct fused_forms {
    table_split split;
    size_t q_bytes, w_bytes, undo_bytes, partial_bytes, counter_bytes;
    void *packed_q, *undo, *partials;
    void *packed_w;     /* zero at first */
    unsigned *counters; /* zero at first */
} fused_forms;

/* Fills in the split and the sizes, for the caller to allocate. */
KERNEL_API cudaError_t fused_lay_out(forms f, fused_forms *out);
KERNEL_API cudaError_t fused_prepare(forms f, const fused_forms *layout, cudaStream_t stream);
KERNEL_API cudaError_t fused_launch(forms f, const fused_forms *layout, cudaStream_t stream);
