/* The packed product of single-precision forms on tensor cores, in FP16 with FP32 sums. Each matrix
 * and vector is scaled by its own norm, so FP16's range does not matter. Its 11 bits are made good
 * in one of two ways. */
#pragma once

#include "kernels/quadratic/forms.h"
#include "kernels/quadratic/split.h"

typedef enum tensor_way {
    /* Each number is two halves, and a product is three. */
    TENSOR_SPLIT,
    /* The same in one kernel, which packs the vectors too. Its tile is 128, and all its blocks must
       run at once: cudaErrorCooperativeLaunchTooLarge says that they cannot. */
    TENSOR_SPLIT_ALONE,
    /* One product bounds each form from above. The few that could be the maximum are then computed
     * again in FP32, from the matrices as given. */
    TENSOR_SCREEN
} tensor_way;

typedef struct tensor_forms {
    tensor_way way;
    int tile_vectors; /* 128 or 256 */

    int slabs, ring_bits;
    bool overlaps; /* the product may start while W is packed */
    table_split split;
    size_t q_bytes, w_bytes, q_scale_bytes, w_scale_bytes, partial_bytes, counter_bytes;
    void *packed_q, *packed_w, *partials;
    float *q_scales, *w_scales;
    unsigned *counters; /* zero at first */
} tensor_forms;

/* From the first two fields, fills in the split and the sizes, for the caller to allocate.
 * cudaErrorNotSupported means no such tensor cores, and cudaErrorInvalidValue a d too large for the
 * tile. */
KERNEL_API cudaError_t tensor_lay_out(forms f, tensor_forms *layout);
KERNEL_API cudaError_t tensor_prepare(forms f, const tensor_forms *layout, cudaStream_t stream);
KERNEL_API cudaError_t tensor_launch(forms f, const tensor_forms *layout, cudaStream_t stream);
