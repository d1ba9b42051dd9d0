/* The maxima by screening, in any dtype.
 *
 * One FP16 product bounds each form from above. A second look then computes the few that could be
 * the maximum, in the dtype's own precision. A vector with too many of those is crowded, and goes
 * to the unscreened product instead. The vectors go in stages, each taken from all over the list:
 * if a stage saves too little, the screen is called off, and the later ones go there too. The
 * device decides all this, so the launches are the same for any data. */
#pragma once

#include "kernels/quadratic/fp64.h"
#include "kernels/quadratic/tensor.h"

/* The most `worst_ratio` that is accepted: 1.5, less a little for the error of an estimate. */
#define SCREEN_MOST_RATIO 1.49

typedef struct screen_stage {
    int first, vectors; /* its places in the shuffled list */
    table_split split;
    unsigned most_waste; /* past which it calls the screen off */
} screen_stage;

typedef struct screen_forms {
    tensor_forms bounds;
    /* The unscreened product, by the dtype. `split` reads the matrices and scales of `bounds`. */
    tensor_forms split;
    fp64_forms fp64;

    double worst_ratio; /* an estimate of the most time that any data takes, over the unscreened
                           product's */
    int stage_count;
    screen_stage stages[MOST_STAGES];
    int most_looks;   /* at groups of matrices, for a vector that is not crowded */
    int32_t *crowded; /* room for a list of all the vectors */
} screen_forms;

/* Fills in the splits and the sizes, for the caller to allocate. `tile_vectors` is 128 or 256.
 * cudaErrorNotSupported means no such tensor cores. */
KERNEL_API cudaError_t screen_lay_out(forms f, int tile_vectors, screen_forms *layout);
KERNEL_API cudaError_t screen_prepare(forms f, const screen_forms *layout, cudaStream_t stream);
KERNEL_API cudaError_t screen_launch(forms f, const screen_forms *layout, cudaStream_t stream);
