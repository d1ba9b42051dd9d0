/* Conjugate gradients as one cooperative kernel, from a first guess of zero. */
#ifndef KERNELS_SPARSE_CG_H
#define KERNELS_SPARSE_CG_H

#include "kernels/launch.h"

typedef struct cg_layout {
    int lanes;   /* threads that share a row: a power of two up to 32 */
    int threads; /* in a block: a multiple of 32 up to 1024 */
    int blocks;
    size_t workspace_bytes;
} cg_layout;

typedef struct cg_job {
    kernel_csr a;
    const void *b;
    void *x;
    int32_t *info;                /* see iteration.h */
    const void *inverse_diagonal; /* NULL for no preconditioner */
    double tolerance;
    int max_iterations;
    void *workspace;
} cg_job;

/* Fills in `blocks` and `workspace_bytes`. cudaErrorNotSupported means no cooperative launch. */
KERNEL_API cudaError_t cg_lay_out(kernel_type type, int32_t rows, cg_layout *layout);

KERNEL_API cudaError_t cg_launch(cg_layout layout, cg_job job, cudaStream_t stream);

#endif
