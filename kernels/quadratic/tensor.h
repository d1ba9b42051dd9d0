/* The packed product on tensor cores, in FP16 with FP32 sums. Each matrix and vector has its own
 * scale, so FP16's range does not matter. */
#pragma once

#include "kernels/quadratic/forms.h"
#include "kernels/quadratic/split.h"

/* Tensor cores cut their sums short instead of rounding, which adds up. So a split product's are
 * moved to ordinary registers after this many slabs, and a tile of 256, which has no room for
 * those, takes no more. */
enum { SLABS_A_SUM = 8 };

typedef enum tensor_way {
    /* Each number is two halves, and a product is three, which gives single precision. */
    TENSOR_SPLIT,
    /* The same in one kernel, which packs the vectors too. Its tile is 128, and all its blocks must
       run at once: cudaErrorCooperativeLaunchTooLarge says that they cannot. */
    TENSOR_SPLIT_ALONE,
    /* TENSOR_SPLIT's maxima for the vectors in `choice`. It reads the matrices of TENSOR_BOUNDS. */
    TENSOR_SPLIT_CHOSEN,
    /* One product bounds each form from above, in any dtype. It is a step of screen.h, which packs
     * its operands. */
    TENSOR_BOUNDS
} tensor_way;

enum { MOST_STAGES = 3 };

/* What one run of the screen has found out so far. Packing its vectors clears it. */
typedef struct screen_tally {
    int32_t crowded;             /* vectors, which go to the unscreened product */
    unsigned waste[MOST_STAGES]; /* of each stage, where a crowded vector counts WHOLE_WASTE */
    int last_stage;              /* counted from 1, once one has called the screen off */
} screen_tally;

typedef struct tensor_forms {
    tensor_way way;
    int tile_vectors; /* 128 or 256 */

    int slabs, ring_size;
    int lead;      /* the slabs that half of a block is ahead of the other half, or zero */
    bool keeps_w;  /* in shared memory, from one tile of matrices to the next */
    bool overlaps; /* the product may start while W is packed */
    table_split split;
    size_t q_bytes, w_bytes, q_scale_bytes, w_scale_bytes, partial_bytes, counter_bytes;
    void *packed_q, *packed_w, *partials;
    float *q_scales, *w_scales;
    unsigned *counters;   /* zero at first */
    vector_choice choice; /* for TENSOR_SPLIT_CHOSEN */
    /* For TENSOR_BOUNDS. Place p holds vector p * shuffle, modulo their number. */
    screen_tally *tally;
    int shuffle, stage;
} tensor_forms;

/* From the first two fields, fills in the split and the sizes, for the caller to allocate.
 * cudaErrorNotSupported means no such tensor cores, and cudaErrorInvalidValue a d too large for the
 * tile. */
KERNEL_API cudaError_t tensor_lay_out(forms f, tensor_forms *layout);
KERNEL_API cudaError_t tensor_prepare(forms f, const tensor_forms *layout, cudaStream_t stream);
KERNEL_API cudaError_t tensor_launch(forms f, const tensor_forms *layout, cudaStream_t stream);
