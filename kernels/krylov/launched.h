/* A solve as a kernel for each phase. The state stays on the device, and a kernel whose phase is
 * not due does nothing, so the host can queue them, or a graph replay them, without looking. */
#pragma once

#include "kernels/graph_loop.h"
#include "kernels/krylov/system.h"

typedef struct launched_job {
    solver_method method;
    bool preconditioned;
    solver_system system; /* b, x and info count only at PHASE_START. The mirror also gets the state
                             after each true residual. */
    solver_state initial; /* likewise */
    int columns;  /* right-hand sides, which only refinement takes more than one of. Each vector,
                     info  and the mirror are then that many, end to end. The later mirrors get only
                     a phase and a stop. */
    void *memory; /* for each column, the size that launched_lay_out gives; zero at first */
    loop_condition loop; /* the loop's phases clear it when they are over; 0 outside a graph */
    int most_blocks;
} launched_job;

KERNEL_API cudaError_t launched_lay_out(int *most_blocks, size_t *bytes);

/* A phase whose preconditioner is not Jacobi is launched twice: before it and after. Refinement's
 * PHASE_LOOP takes in the PHASE_MERGE that follows it. */
KERNEL_API cudaError_t launched_phase(const launched_job *job, int index, bool is_after,
                                      cudaStream_t stream);

/* For an engine that keeps the state on the host: runs one of the phases before PHASE_BEGIN on
 * job->initial, and writes its two sums to `sums`, which is pinned. */
KERNEL_API cudaError_t launched_outer_phase(const launched_job *job, int index, double *sums,
                                            cudaStream_t stream);
