/* The packed product of double-precision forms on the FP64 tensor cores, with the maximum taken
 * from the registers. */
#pragma once

#include "kernels/quadratic/forms.h"
#include "kernels/quadratic/split.h"

typedef struct fp64_forms {
    int steps, ring_bits;
    bool overlaps; /* the product may start while W is packed */
    table_split split;
    size_t q_bytes, w_bytes, undo_bytes, partial_bytes, counter_bytes;
    void *packed_q, *undo, *partials;
    void *packed_w;       /* zero at first */
    unsigned *counters;   /* zero at first */
    vector_choice choice; /* for the maxima */
} fp64_forms;

/* Fills in the split and the sizes, for the caller to allocate. cudaErrorNotSupported means no such
 * tensor cores. */
KERNEL_API cudaError_t fp64_lay_out(forms f, fp64_forms *layout);
KERNEL_API cudaError_t fp64_prepare(forms f, const fp64_forms *layout, cudaStream_t stream);
KERNEL_API cudaError_t fp64_launch(forms f, const fp64_forms *layout, cudaStream_t stream);
