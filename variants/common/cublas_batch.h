/* cuBLAS's batched factorisations for any dtype, and the plan state that they share.
 * They see each row-major matrix as its transpose. */
#pragma once

#include "kernels/dense/pointers.h"
#include "variants/common/batch.h"
#include "variants/common/cublas.h"

/* Some batched kernels stop at 65,535 members, and 32-bit byte offsets overflow sooner. So a batch
 * goes through in chunks, which also bounds the workspace. */
typedef struct cublas_batch {
    cublasHandle_t handle;
    cudaStream_t stream;
    int64_t chunk;
    void **pointers; /* MOST_POINTER_LISTS lists */
    int *pivots;
} cublas_batch;

gt_status cublas_batch_open(gt_plan *plan, batch shape, cublas_batch *out, gt_error *error);

/* Room for a chunk of members like those of `like`. */
gt_status cublas_batch_alloc(gt_plan *plan, const cublas_batch *b, const gt_operand *like,
                             gt_operand *out, gt_error *error);

/* A run that calls `step` on each chunk of the operands in turn. The plan's state starts with a
 * cublas_batch. */
gt_step cublas_batch_run;
#define RUN_IN_CHUNKS(step) .run = cublas_batch_run, CONTEXT(gt_step *, step)

/* Lists the first `count` members of each operand, which ends with NULL. List i is at b->pointers +
 * i * count. */
gt_status cublas_batch_point(const cublas_batch *b, int64_t count,
                             const gt_operand *const *operands, gt_error *error);

/* The matrices are lists of pointers. */
gt_status cublas_batch_factor(const cublas_batch *b, batch shape, void *matrices, int *info,
                              gt_error *error);
gt_status cublas_batch_invert(const cublas_batch *b, batch shape, void *factors, void *inverses,
                              int *info, gt_error *error);
gt_status cublas_batch_solve(const cublas_batch *b, batch shape, void *factors, int columns,
                             void *right_sides, gt_error *error);
