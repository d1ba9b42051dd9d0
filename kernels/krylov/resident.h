/* A whole solve as one kernel, with Jacobi or no preconditioner, from a first guess of zero. */
#pragma once

#include "kernels/krylov/system.h"

typedef struct resident_layout {
    solver_method method; /* CG or BiCGSTAB */
    bool preconditioned;
    bool in_cluster; /* a few multiprocessors with a quick barrier, and not the whole device */

    int blocks, rows_a_block;
    size_t shared_bytes, partial_bytes;
} resident_layout;

/* Fills in the second half. cudaErrorNotSupported means that the device has no such launch. */
KERNEL_API cudaError_t resident_lay_out(sparse_rows a, int64_t entries, resident_layout *layout);

KERNEL_API cudaError_t resident_launch(resident_layout layout, solver_system system,
                                       solver_state state, void *partials, cudaStream_t stream);
