// Screening: what the product keeps of its bounds, and the second look at them.
//
// With both packed rows divided by their norms, the magnitudes of a form's products sum to at
// most 1. Rounding each factor to FP16 then costs at most 2^-10, and each addition on the tensor
// cores, or in the second look, at most 2^-23. So a form is at most (sum + slack) times the norms.
#pragma once

#include "kernels/quadratic/halves.cuh"

constexpr int GROUP = 8, KEPT = 3;

__host__ __device__ inline float screening_slack(int slabs) {
    return 0x1.04p-10F + slabs * 64 * 0x1p-22F;
}

// One thread's highest bounds for one vector, each for a group of matrices in a row. The last is
// only a bound on all the rest.
struct alignas(16) Leaders {
    float bounds[KEPT + 1];
    int groups[KEPT + 1];

    __device__ static Leaders none() { return {{-INFINITY, -INFINITY, -INFINITY, -INFINITY}, {}}; }

    __device__ void offer(float bound, int group) {
        bounds[KEPT] = fmaxf(bounds[KEPT], fminf(bound, bounds[KEPT - 1]));
#pragma unroll
        for (int i = KEPT - 1; i >= 0; i--) {
            const bool moves_down = i > 0 && bound > bounds[i - (i > 0)];
            if (bound > bounds[i]) {
                bounds[i] = moves_down ? bounds[i - (i > 0)] : bound;
                groups[i] = moves_down ? groups[i - (i > 0)] : group;
            }
        }
    }
};

// A warp for each vector. Forms are in FP32, for the vector scaled by its power of two.
template <class T> struct SecondLook {
    const forms &f;
    const T *w;
    Best<float> best;

    __device__ void at_group(int group) {
        const int lane = threadIdx.x % 32, size = f.d * f.d, first = group * GROUP,
                  count = min(static_cast<int64_t>(GROUP), f.matrices - first);
        if (count <= 0) return;
        const T *q = static_cast<const T *>(f.q) + static_cast<int64_t>(first) * size;
        float sums[GROUP] = {};
#pragma unroll 2
        for (int at = lane; at < size; at += 32) {
            int i, j;
            packed_place(f.d, true, at, &i, &j);
            const T outer = conjugate(w[i]) * w[j];
#pragma unroll
            for (int m = 0; m < GROUP; m++) {
                const T entry = __builtin_expect(m < count, true) ? q[m * size + at] : T{};
                add_product(sums[m], real_part(entry), real_part(outer));
                if (Parts<T>::COUNT == 2)
                    add_product(sums[m], -imaginary_part(entry), imaginary_part(outer));
            }
        }
#pragma unroll
        for (int m = 0; m < GROUP; m++) {
            const float value = sum_over_lanes<32>(sums[m]);
            if (m < count) best.offer({value, first + m});
        }
    }
};

constexpr int LOOKING_WARPS = 4;

// It starts with the highest bound. Only bounds that reach the best value so far are then looked
// at. If that is so for all of a thread's leaders, its every group is.
template <class T>
__global__ void __launch_bounds__(32 * LOOKING_WARPS)
    look_again(const __grid_constant__ forms f, const __grid_constant__ tensor_forms layout) {
    __shared__ T scaled[LOOKING_WARPS][LARGEST_D];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, lists = 4 * layout.split.splits;
    const int64_t vector = static_cast<int64_t>(blockIdx.x) * LOOKING_WARPS + warp;
    if (vector >= f.vectors) return;
    const Leaders *leaders = static_cast<const Leaders *>(layout.partials) + vector * lists;
    // The scale is one over the vector's norm.
    const float scale = layout.w_scales[vector], down = scale > 0 ? vector_scale(1.0 / scale) : 1,
                unit = scale > 0 ? (down / scale) * (down / scale) : 0;
    for (int i = lane; i < f.d; i += 32)
        scaled[warp][i] = static_cast<const T *>(f.w)[vector * f.d + i] * down;
    __syncwarp();

    Best<float> highest{-INFINITY, 0};
    for (int list = lane; list < lists; list += 32)
        highest.offer({leaders[list].bounds[0], leaders[list].groups[0]});
    highest.gather_over_lanes<32>();
    SecondLook<T> look{f, scaled[warp], Best<float>::none()};
    look.at_group(unit == 0 ? 0 : highest.index);

    const auto reaches = [&](float bound) { return unit > 0 && bound * unit >= look.best.value; };
    for (int first = 0; first < lists; first += 32) {
        const Leaders own = first + lane < lists ? leaders[first + lane] : Leaders::none();
#pragma unroll
        for (int i = 0; i < KEPT; i++)
            for (unsigned due =
                     __ballot_sync(~0U, reaches(own.bounds[i]) && own.groups[i] != highest.index);
                 due; due &= due - 1)
                look.at_group(__shfl_sync(~0U, own.groups[i], __ffs(due) - 1));
        for (unsigned due = __ballot_sync(~0U, reaches(own.bounds[KEPT])); due; due &= due - 1) {
            const int list = first + __ffs(due) - 1,
                      groups = layout.split.tiles_each * (TILE_MATRICES / GROUP);
            for (int group = list % 4; group < groups; group += 4)
                look.at_group(list / 4 * groups + group);
        }
    }
    if (lane != 0) return;
    static_cast<float *>(f.values)[vector] = look.best.value / static_cast<double>(down) / down;
    f.index[vector] = look.best.index;
}
