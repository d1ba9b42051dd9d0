/* The passes between library calls. */
#pragma once

#include "kernels/quadratic/forms.h"

/* Packs Q, or else W, as a row of packed_length reals for each. */
KERNEL_API cudaError_t pack_rows_launch(forms f, bool of_q, void *out, cudaStream_t stream);

/* A block of the table: these vectors against every matrix, row by row. */
typedef struct table_rows {
    int64_t first, count;
    void *at;
    int stride; /* between its elements, in reals */
} table_rows;

/* Fills the block from `images`, which holds Q w for each of its vectors and each matrix. */
KERNEL_API cudaError_t close_forms_launch(forms f, const void *images, table_rows rows,
                                          cudaStream_t stream);

/* Writes the block's part of the outputs. */
KERNEL_API cudaError_t deliver_rows_launch(forms f, table_rows rows, cudaStream_t stream);
