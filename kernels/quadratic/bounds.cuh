// Upper bounds on the forms from one FP16 product, and what the product keeps of them.
//
// A packed vector has norm 1, and a packed matrix less than LIFTED_NORM, so the magnitudes of a
// form's products sum to less than that. Of it, rounding each factor to FP16 costs at most 2^-10,
// and each addition on the tensor cores, or in the second look, at most 2^-23. That is the slack.
#pragma once

#include "kernels/quadratic/halves.cuh"

constexpr int GROUP = 8, KEPT = 3;

// Bounds are counted in this, so that none overflows when a matrix's norm does.
constexpr float BOUND_UNIT = 256;

__device__ inline float screening_slack(int slabs) {
    return (0x1.04p-10F + slabs * 64 * 0x1p-22F) * (LIFTED_NORM / BOUND_UNIT);
}

// Whether an earlier stage has called the screen off. What this one finds does not change that.
__device__ inline bool is_called_off(const tensor_forms &bounds) {
    const int last = bounds.tally->last_stage;
    return last > 0 && bounds.stage >= last;
}

// Rounded up, so that it is still a bound if it underflows.
__device__ inline float bound_of(float sum, float slack, float matrix_scale) {
    return __fmul_ru(fmaf(sum, 1 / BOUND_UNIT, slack), matrix_scale);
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
