// A block takes a segment of rows, of which the last is its joint. It reduces the others in shared
// memory until each depends only on the joints at its two ends. The joints then make a tridiagonal
// system of their own, SEGMENT times smaller.
#include "kernels/tridiagonal/reduction.h"

#include "kernels/grid_sum.cuh"
#include "kernels/krylov/fused.cuh"
#include "kernels/occupancy.cuh"

namespace {

constexpr int SEGMENT = 512, JOINT = SEGMENT - 1;

// x + before * (an unknown before it) + after * (one after it) = value
struct Equation {
    double before, after, value;
};

__device__ inline Equation divided(Equation e, double diagonal) {
    const double inverse = 1 / diagonal;
    return {e.before * inverse, e.after * inverse, e.value * inverse};
}

template <class T> struct GivenRows {
    kernel_csr a;
    const T *b;
    __device__ Equation operator()(int64_t row) const {
        Equation e{0, 0, b[row]};
        double diagonal = 0;
        for (int i = a.row_starts[row], end = a.row_starts[row + 1]; i < end; i++) {
            const int offset = a.columns[i] - row;
            const double value = values_of<T>(a)[i];
            if (offset == -1) e.before = value;
            if (offset == 0) diagonal = value;
            if (offset == 1) e.after = value;
        }
        return divided(e, diagonal);
    }
};

struct JointRows {
    const Equation *below;
    int64_t rows_below;
    __device__ Equation operator()(int64_t segment) const {
        const int64_t row = segment * SEGMENT + JOINT;
        const Equation joint = below[row], last = below[row - 1],
                       next = row + 1 < rows_below ? below[row + 1] : Equation{};
        return divided({-joint.before * last.before, -joint.after * next.after,
                        joint.value - joint.before * last.value - joint.after * next.value},
                       1 - joint.before * last.after - joint.after * next.before);
    }
};

// Shared memory's bandwidth is what limits the reduction. So one thread folds a group of four rows
// into their last, as cyclic reduction does, and only those take part in the parallel steps.
constexpr int GROUP = 4, GROUPS = SEGMENT / GROUP;

struct Exchange {
    struct {
        Equation rows[GROUP];
        double padding; // spreads the groups over the banks
    } groups[GROUPS];
    Equation lasts[2][GROUPS];
    Equation joints[SEGMENT];
};

// Removes the two neighbours from an equation, which then reaches twice as far.
__device__ inline Equation widened(Equation own, Equation before, Equation after) {
    return divided({-own.before * before.before, -own.after * after.after,
                    own.value - own.before * before.value - own.after * after.value},
                   1 - own.before * before.after - own.after * after.before);
}

// The same for neighbours that depend only on the joints, as the result then does.
__device__ inline Equation resolved(Equation own, Equation before, Equation after) {
    return {-own.before * before.before - own.after * after.before,
            -own.before * before.after - own.after * after.after,
            own.value - own.before * before.value - own.after * after.value};
}

// Gives this thread's equation, reduced within its segment. The whole block makes the call.
template <class Rows>
__device__ Equation reduce_segment(Rows rows, int64_t row, int64_t count, Exchange &shared) {
    // A neighbour beyond the segment is a joint, which stays in the equation as it is.
    constexpr Equation JOINT_BEFORE{-1, 0, 0}, JOINT_AFTER{0, -1, 0};
    const int t = threadIdx.x;
    const bool is_inner = t < GROUPS - 1; // the last group ends in the joint
    Equation &own = shared.groups[t / GROUP].rows[t % GROUP];
    Equation *group = shared.groups[t % GROUPS].rows, second{}, last = JOINT_AFTER;
    own = row < count ? rows(row) : Equation{};
    __syncthreads();
    if (t < GROUPS) second = widened(group[1], group[0], group[2]);
    if (is_inner) {
        const Equation *next = shared.groups[t + 1].rows;
        last = widened(widened(group[3], group[2], next[0]), second,
                       widened(next[1], next[0], next[2]));
    }
    int turn = 0;
    for (int reach = 1; reach < GROUPS - 1 && reach * GROUP < count; reach *= 2, turn ^= 1) {
        if (is_inner) shared.lasts[turn][t] = last;
        __syncthreads();
        if (is_inner)
            last = widened(last, t >= reach ? shared.lasts[turn][t - reach] : JOINT_BEFORE,
                           t + reach < GROUPS - 1 ? shared.lasts[turn][t + reach] : JOINT_AFTER);
    }
    if (is_inner) shared.lasts[turn][t] = last;
    __syncthreads();
    if (t < GROUPS) {
        const Equation before = t > 0 ? shared.lasts[turn][t - 1] : JOINT_BEFORE;
        group[1] = second = resolved(second, before, last);
        group[0] = resolved(group[0], before, second);
        group[2] = resolved(group[2], second, last);
        if (is_inner) group[3] = last;
    }
    __syncthreads();
    return own;
}

// Calls visit(row) in every thread of a block, for each segment of `count` rows that falls to it.
template <class Visit> __device__ void for_segments(int64_t count, Visit visit) {
    for (int64_t first = blockIdx.x * SEGMENT; first < count; first += gridDim.x * SEGMENT)
        visit(first + threadIdx.x);
}

// The solved joints are in the `value` of their equations.
__device__ inline double unknown(const Equation *own, int64_t row, const Equation *joints,
                                 int64_t joint_count) {
    const int64_t segment = row / SEGMENT;
    const double before = segment > 0 ? joints[segment - 1].value : 0,
                 after = segment < joint_count ? joints[segment].value : 0;
    return row % SEGMENT == JOINT
               ? after
               : own[row].value - own[row].before * before - own[row].after * after;
}

// Solves for the joints of the `count` reduced equations in `below`, and returns where they are.
// Each level's equations follow those of the level below. The last level is one segment, which
// every block solves for itself: that is quicker than waiting for one to.
template <int LEVELS_LEFT>
__device__ const Equation *solve_joints(Equation *below, int64_t count, Exchange &shared) {
    const JointRows rows{below, count};
    const int64_t joints = count / SEGMENT;
    GridSum::barrier();
    if constexpr (LEVELS_LEFT > 1) {
        if (joints >= SEGMENT) {
            Equation *own = below + count;
            for_segments(joints, [&](int64_t row) {
                const Equation reduced = reduce_segment(rows, row, joints, shared);
                if (row < joints) own[row] = reduced;
            });
            const Equation *above = solve_joints<LEVELS_LEFT - 1>(own, joints, shared);
            GridSum::barrier();
            for_segments(joints, [&](int64_t row) {
                if (row < joints) own[row].value = unknown(own, row, above, joints / SEGMENT);
            });
            GridSum::barrier();
            return own;
        }
    }
    shared.joints[threadIdx.x] = reduce_segment(rows, threadIdx.x, joints, shared);
    __syncthreads();
    return shared.joints;
}

// z = the inverse of A times r. A thread keeps to the rows that it has in the other phases.
template <class T>
__device__ void substitute(const solver_system &system, Equation *own, Exchange &shared) {
    constexpr int LEVELS = 3; // of joints, which is enough for 32-bit indices
    const GivenRows<T> rows{system.a.entries, static_cast<const T *>(system.vectors[VEC_R])};
    const int64_t count = rows.a.rows;
    for_segments(count, [&](int64_t row) {
        const Equation reduced = reduce_segment(rows, row, count, shared);
        if (row < count) own[row] = reduced;
    });
    const Equation *joints = solve_joints<LEVELS>(own, count, shared);
    for_segments(count, [&](int64_t row) {
        if (row < count)
            static_cast<T *>(system.vectors[VEC_Z])[row] =
                unknown(own, row, joints, count / SEGMENT);
    });
}

// Every thread has the same rows in every phase, so only a product with A needs the other blocks'
// work, and the sum before it is a barrier.
template <class T>
__global__ void __launch_bounds__(SEGMENT, 2)
    refine(const __grid_constant__ solver_system system, solver_state initial, double2 *partials,
           Equation *equations) {
    __shared__ Exchange shared;
    __shared__ solver_state state;
    GridSum grid(partials);
    if (threadIdx.x == 0) state = initial;
    __syncthreads();
    while (state.phase != PHASE_DONE) {
        for_index<0, method_phases(METHOD_REFINEMENT)>(state.phase, [&](auto index) {
            using Phase = Fused<METHOD_REFINEMENT, true, index.value>;
            const auto conclude = [&](double2 totals) { Phase::conclude(state, totals); };
            double2 share{};
            if constexpr (index.value == PHASE_BEGIN)
                substitute<T>(system, equations, shared);
            else
                share = Phase::template pass<T, 1>(system, state,
                                                   rows_of_grid(system.a.entries.rows, 1));
            if constexpr (Phase::HAS_SUMS) {
                grid.template to_one_thread<Phase::SUMS>(share, conclude);
            } else {
                __syncthreads();
                if (threadIdx.x == 0) conclude({});
            }
            __syncthreads();
        });
    }
    if (blockIdx.x > 0 || threadIdx.x > 0) return;
    write_info(state, system.info);
    *system.mirror = state;
}

auto kernel_for(kernel_type type) { return type == KERNEL_F32 ? refine<float> : refine<double>; }

} // namespace

cudaError_t reduction_lay_out(kernel_csr a, int *blocks, size_t *bytes) {
    KERNEL_TRY(
        cooperative_blocks(kernel_for(a.type), SEGMENT, 0, ceil_div(a.rows, SEGMENT), blocks));
    *bytes = 2 * sizeof(double2) * *blocks;
    for (int64_t count = a.rows; count > 0; count /= SEGMENT) *bytes += count * sizeof(Equation);
    return cudaSuccess;
}

cudaError_t reduction_launch(int blocks, solver_system system, solver_state initial,
                             void *workspace, cudaStream_t stream) {
    double2 *partials = static_cast<double2 *>(workspace);
    Equation *equations = reinterpret_cast<Equation *>(partials + 2 * blocks);
    void *arguments[] = {&system, &initial, &partials, &equations};
    system.a.lanes = 1;
    return cudaLaunchCooperativeKernel((const void *)kernel_for(system.a.entries.type), blocks,
                                       SEGMENT, arguments, 0, stream);
}
