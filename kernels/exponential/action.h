/* exp(A) v by Taylor steps, as one cooperative kernel that tests for convergence itself. */
#pragma once

#include "kernels/exponential/schedule.h"
#include "kernels/sparse/rows.h"

typedef struct action_job {
    sparse_rows a;
    taylor_schedule schedule;
    const void *v;
    void *y;
    action_outcome *outcome;
    void *workspace;
} action_job;

/* cudaErrorNotSupported means no cooperative launch. */
KERNEL_API cudaError_t action_lay_out(sparse_rows a, int *blocks, size_t *workspace_bytes);
KERNEL_API cudaError_t action_launch(int blocks, action_job job, cudaStream_t stream);
