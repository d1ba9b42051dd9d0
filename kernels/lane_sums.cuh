// Several sums over a warp at once.
#pragma once

#include "kernels/warp.cuh"

// Sums each value over the warp, and gives lane i the sum of value i. At each step a lane keeps
// half of its values and passes the others on, which takes far fewer shuffles than a sum for each.
template <int APART = 1, class T, int COUNT>
__device__ inline T sum_to_each_lane(const T (&values)[COUNT], unsigned lane) {
    if constexpr (APART == 32) {
        return values[0];
    } else {
        T kept[(COUNT + 1) / 2];
#pragma unroll
        for (int i = 0; i < COUNT; i += 2) {
            const T even = values[i], odd = i + 1 < COUNT ? values[i + (i + 1 < COUNT)] : T{};
            kept[i / 2] = either(lane & APART, odd, even) +
                          from_lane<32>(either(lane & APART, even, odd), lane ^ APART);
        }
        return sum_to_each_lane<2 * APART>(kept, lane);
    }
}
