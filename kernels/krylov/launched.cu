#include "kernels/krylov/launched.h"

#include "kernels/grid_sum.cuh"
#include "kernels/krylov/fused.cuh"
#include "kernels/occupancy.cuh"

#include <algorithm>

namespace {

constexpr int THREADS = 256, BLOCKS_A_PROCESSOR = 6, MOST_TURNS = 8;

// The blocks' partial sums follow it.
struct alignas(16) Control {
    solver_state state;
    void *b, *x;
    int32_t *info;
    unsigned arrived;
};

__host__ __device__ inline size_t control_bytes(int most_blocks) {
    return sizeof(Control) + most_blocks * sizeof(double2);
}

// Each row of the grid works on a right-hand side of its own.
template <class T> __device__ inline void select_column(solver_system &system) {
    const size_t first = static_cast<size_t>(blockIdx.y) * system.a.entries.rows;
#pragma unroll
    for (int id = VEC_B; id <= VEC_Z; id++)
        system.vectors[id] = static_cast<T *>(system.vectors[id]) + first;
    system.info += blockIdx.y * INFO_SIZE;
    system.mirror += blockIdx.y;
}

// Each word crosses the bus by itself, so all but the first column send only how they stand.
__device__ inline void write_mirror(const solver_state &state, solver_state *mirror) {
    if (blockIdx.y == 0)
        *mirror = state;
    else
        mirror->phase = state.phase, mirror->stop = state.stop;
}

// Within a graph, a phase without sums leaves the state alone, and so needs no last block.
template <class T, solver_method METHOD, bool PRECONDITIONED, int INDEX, Part PART>
__global__ void __launch_bounds__(THREADS, blocks_that_fit(THREADS, BLOCKS_A_PROCESSOR))
    solver_phase(const __grid_constant__ launched_job job) {
    using Phase = Fused<METHOD, PRECONDITIONED, INDEX, PART>;
    constexpr bool IN_LOOP = INDEX >= PHASE_LOOP && METHOD != METHOD_REFINEMENT;
    const size_t earlier_controls = IN_LOOP ? 0 : blockIdx.y * control_bytes(job.most_blocks);
    Control &control =
        *reinterpret_cast<Control *>(static_cast<char *>(job.memory) + earlier_controls);
    solver_system system = job.system;
    if constexpr (!IN_LOOP) select_column<T>(system);
    if constexpr (INDEX != PHASE_START) {
        const int due = control.state.phase;
        // Refinement's PHASE_BEGIN is only its preconditioner, and has no kernel.
        if (IN_LOOP ? due < PHASE_LOOP : due != (INDEX < PHASE_LOOP ? INDEX : PHASE_BEGIN)) {
            if (IN_LOOP && blockIdx.x == 0 && threadIdx.x == 0) end_graph_loop(job.loop);
            return;
        }
        system.vectors[VEC_B] = control.b, system.vectors[VEC_X] = control.x;
    }
    const RowRange rows =
        rows_of_grid(system.a.entries.rows, Phase::HAS_PRODUCT ? system.a.lanes : 1);
    double2 share = Phase::template pass<T, 4>(system, control.state, rows);
    // Refinement's one step ends its cycle, so each thread goes on to merge the rows that it wrote.
    constexpr bool MERGES = METHOD == METHOD_REFINEMENT && INDEX == PHASE_LOOP;
    using Merge = Fused<METHOD, PRECONDITIONED, PHASE_MERGE>;
    if constexpr (MERGES) share = Merge::template pass<T, 4>(system, control.state, rows);
    if constexpr (Phase::HAS_SUMS || MERGES) {
        sum_in_last_block<MERGES ? Merge::SUMS : Phase::SUMS>(
            share, reinterpret_cast<double2 *>(&control + 1), &control.arrived,
            [&](double2 totals) {
                if (INDEX == PHASE_START)
                    control = {job.initial, system.vectors[VEC_B], system.vectors[VEC_X],
                               system.info, 0};
                Phase::conclude(control.state, totals);
                if (MERGES) Merge::conclude(control.state, totals);
                const int next = control.state.phase;
                if (IN_LOOP && next < PHASE_LOOP) end_graph_loop(job.loop);
                if (next == PHASE_DONE) write_info(control.state, control.info);
                if (next == PHASE_DONE || INDEX == PHASE_RESIDUAL)
                    write_mirror(control.state, system.mirror);
            });
    }
}

template <class T, int INDEX>
__global__ void __launch_bounds__(THREADS)
    outer_phase(const __grid_constant__ launched_job job, double *sums) {
    Control &control = *static_cast<Control *>(job.memory);
    const sparse_rows &a = job.system.a;
    const double2 share =
        outer_pass<T, INDEX>(job.system, job.initial,
                             rows_of_grid(a.entries.rows, INDEX == PHASE_RESIDUAL ? a.lanes : 1));
    sum_in_last_block<2>(share, reinterpret_cast<double2 *>(&control + 1), &control.arrived,
                         [&](double2 totals) { sums[0] = totals.x, sums[1] = totals.y; });
}

int blocks_for(const launched_job &job, bool has_product) {
    const int64_t threads =
        static_cast<int64_t>(job.system.a.entries.rows) * (has_product ? job.system.a.lanes : 1);
    // Several columns fill the device between them, and fewer blocks have fewer sums to join.
    const int turns = std::clamp(job.columns, 1, MOST_TURNS);
    return std::min<int64_t>(ceil_div(threads, THREADS * turns), job.most_blocks);
}

template <class T, solver_method METHOD, bool PRECONDITIONED, int INDEX, Part PART>
cudaError_t launch(const launched_job &job, cudaStream_t stream) {
    using Phase = Fused<METHOD, PRECONDITIONED, INDEX, PART>;
    if constexpr (Phase::HAS_PRODUCT || Phase::HAS_SUMS || Phase::get().update_count > 0)
        solver_phase<T, METHOD, PRECONDITIONED, INDEX, PART>
            <<<dim3(blocks_for(job, Phase::HAS_PRODUCT), job.columns), THREADS, 0, stream>>>(job);
    return cudaGetLastError();
}

template <class T, solver_method METHOD, bool PRECONDITIONED>
cudaError_t launch_part(const launched_job &job, int wanted, bool is_after, cudaStream_t stream) {
    return for_index<0, method_phases(METHOD)>(wanted, [&](auto index) {
        constexpr int INDEX = index.value;
        if constexpr (INDEX < PHASE_BEGIN) {
            return launch<T, METHOD_CG, false, INDEX, WHOLE>(job, stream); // the same for all
        } else {
            if constexpr (method_phase(METHOD, INDEX, PRECONDITIONED).preconditioned.y !=
                          NO_VECTOR) {
                if (is_after)
                    return launch<T, METHOD, true, INDEX, AFTER_PRECONDITIONER>(job, stream);
                if (!job.system.inverse_diagonal)
                    return launch<T, METHOD, true, INDEX, BEFORE_PRECONDITIONER>(job, stream);
            }
            return launch<T, METHOD, PRECONDITIONED, INDEX, WHOLE>(job, stream);
        }
    });
}

} // namespace

cudaError_t launched_lay_out(int *most_blocks, size_t *bytes) {
    KERNEL_TRY(device_attribute(cudaDevAttrMultiProcessorCount, most_blocks));
    *most_blocks *= BLOCKS_A_PROCESSOR;
    *bytes = control_bytes(*most_blocks);
    return cudaSuccess;
}

cudaError_t launched_phase(const launched_job *job, int index, bool is_after, cudaStream_t stream) {
    return for_real_type(job->system.a.entries.type, [&](auto element) {
        using T = decltype(element);
        const auto chosen =
            job->method == METHOD_REFINEMENT ? launch_part<T, METHOD_REFINEMENT, true>
            : job->method == METHOD_CG       ? job->preconditioned ? launch_part<T, METHOD_CG, true>
                                                                   : launch_part<T, METHOD_CG, false>
                  : job->preconditioned ? launch_part<T, METHOD_BICGSTAB, true>
                                             : launch_part<T, METHOD_BICGSTAB, false>;
        return chosen(*job, index, is_after, stream);
    });
}

cudaError_t launched_outer_phase(const launched_job *job, int index, double *sums,
                                 cudaStream_t stream) {
    return for_real_type(job->system.a.entries.type, [&](auto element) {
        return for_index<0, PHASE_BEGIN>(index, [&](auto constant) {
            outer_phase<decltype(element), constant.value>
                <<<blocks_for(*job, index == PHASE_RESIDUAL), THREADS, 0, stream>>>(*job, sums);
            return cudaGetLastError();
        });
    });
}
