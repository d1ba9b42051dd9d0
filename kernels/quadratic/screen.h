/* The maxima by screening, in any dtype.
 *
 * One FP16 product bounds each form from above. A second look then computes the few that could be
 * the maximum, in the dtype's own precision. A vector with too many of those is crowded, and goes
 * to the unscreened product instead. One tile of vectors, taken from all over the list, goes first
 * as a pilot: if most of them are crowded, the screen is called off, and all go there. The device
 * decides all this, so the launches are the same for any data. */
#pragma once

#include "kernels/quadratic/fp64.h"
#include "kernels/quadratic/tensor.h"

typedef struct screen_forms {
    tensor_forms bounds;
    /* The unscreened product, by the dtype. `split` reads the matrices and scales of `bounds`. */
    tensor_forms split;
    fp64_forms fp64;

    int pilot_vectors; /* zero where there are too few vectors for a pilot to pay */
    table_split pilot, rest;
    size_t pilot_bytes; /* of the partials; the rest's follow */
    int most_looks;     /* at groups of matrices, for a vector that is not crowded */
    int32_t *crowded;   /* room for a list of all the vectors */
} screen_forms;

/* Fills in the splits and the sizes, for the caller to allocate. `tile_vectors` is 128 or 256.
 * cudaErrorNotSupported means no such tensor cores. */
KERNEL_API cudaError_t screen_lay_out(forms f, int tile_vectors, screen_forms *layout);
KERNEL_API cudaError_t screen_prepare(forms f, const screen_forms *layout, cudaStream_t stream);
KERNEL_API cudaError_t screen_launch(forms f, const screen_forms *layout, cudaStream_t stream);
