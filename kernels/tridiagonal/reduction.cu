// A block takes a segment of rows, of which the last is its joint. It reduces the others in shared
// memory until each depends only on the joints at its two ends. The joints then make a tridiagonal
// system of their own, SEGMENT times smaller.
#include "kernels/tridiagonal/reduction.h"

#include "kernels/each.cuh"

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
    bands a;
    const T *b;
    __device__ Equation operator()(int64_t row) const {
        return divided(
            {static_cast<const T *>(a.lower)[row], static_cast<const T *>(a.upper)[row], b[row]},
            static_cast<const T *>(a.diagonal)[row]);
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

template <class Rows>
__global__ void __launch_bounds__(SEGMENT)
    reduce_segments(Rows rows, int64_t count, Equation *out) {
    __shared__ Equation shared[2][SEGMENT];
    const int t = threadIdx.x;
    const int64_t row = static_cast<int64_t>(blockIdx.x) * SEGMENT + t;
    Equation own = row < count ? rows(row) : Equation{};
    for (int reach = 1, turn = 0; reach < JOINT && reach < count; reach *= 2, turn ^= 1) {
        shared[turn][t] = own;
        __syncthreads();
        if (t == JOINT) continue;
        // A neighbour beyond the segment is a joint, which stays in the equation as it is.
        const Equation before = t >= reach ? shared[turn][t - reach] : Equation{-1, 0, 0},
                       after = t + reach < JOINT ? shared[turn][t + reach] : Equation{0, -1, 0};
        own = divided({-own.before * before.before, -own.after * after.after,
                       own.value - own.before * before.value - own.after * after.value},
                      1 - own.before * before.after - own.after * after.before);
    }
    if (row < count) out[row] = own;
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

template <class Rows>
cudaError_t reduce(Rows rows, int64_t count, Equation *own, cudaStream_t stream) {
    reduce_segments<<<ceil_div(count, SEGMENT), SEGMENT, 0, stream>>>(rows, count, own);
    return cudaGetLastError();
}

// Each level's equations follow those of the level below.
cudaError_t solve_joints(Equation *below, int64_t rows_below, cudaStream_t stream) {
    const int64_t count = rows_below / SEGMENT;
    Equation *own = below + rows_below;
    if (count == 0) return cudaSuccess;
    KERNEL_TRY(reduce(JointRows{below, rows_below}, count, own, stream));
    if (count < SEGMENT) return cudaSuccess;
    KERNEL_TRY(solve_joints(own, count, stream));
    return launch_each(count, stream, [=] __device__(int64_t row) {
        own[row].value = unknown(own, row, own + count, count / SEGMENT);
    });
}

template <class T>
cudaError_t solve(bands a, const T *b, T *x, Equation *own, cudaStream_t stream) {
    const int64_t count = a.rows;
    KERNEL_TRY(reduce(GivenRows<T>{a, b}, count, own, stream));
    KERNEL_TRY(solve_joints(own, count, stream));
    return launch_each(count, stream, [=] __device__(int64_t row) {
        x[row] = unknown(own, row, own + count, count / SEGMENT);
    });
}

} // namespace

size_t reduction_bytes(int32_t rows) {
    return rows ? rows * sizeof(Equation) + reduction_bytes(rows / SEGMENT) : 0;
}

cudaError_t reduction_launch(bands a, const void *b, void *x, void *workspace,
                             cudaStream_t stream) {
    return for_real_type(a.type, [&](auto element) {
        using T = decltype(element);
        return solve(a, static_cast<const T *>(b), static_cast<T *>(x),
                     static_cast<Equation *>(workspace), stream);
    });
}
