/* The passes between library calls. */
#pragma once

#include "kernels/quadratic/forms.h"

/* Each packs a row of packed_length reals for each member. The vectors are scaled, so their forms
 * must be multiplied twice by their real in `undo`. */
KERNEL_API cudaError_t pack_matrices_launch(forms f, void *out, cudaStream_t stream);
KERNEL_API cudaError_t pack_vectors_launch(forms f, void *out, void *undo, cudaStream_t stream);

/* Copies each w twice, so that left^H (Q right) is the form, and Q right is in range if that is. */
KERNEL_API cudaError_t balance_vectors_launch(forms f, void *left, void *right,
                                              cudaStream_t stream);

/* A block of the table: these vectors against every matrix, row by row. */
typedef struct table_rows {
    int64_t first, count;
    void *at;
    int stride;       /* between its elements, in reals */
    const void *undo; /* from pack_vectors_launch, or NULL */
} table_rows;

/* Fills the block from `images`, which holds Q right for each of its vectors and each matrix. */
KERNEL_API cudaError_t close_forms_launch(forms f, const void *left, const void *images,
                                          table_rows rows, cudaStream_t stream);

/* Writes the block's part of the outputs. The block may already lie in the table. */
KERNEL_API cudaError_t deliver_rows_launch(forms f, table_rows rows, cudaStream_t stream);
