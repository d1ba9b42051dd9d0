// Applies inverse_is_doubtful to a matrix and its inverse, each spread over a group's registers.
#pragma once

#include "kernels/dense/singular.h"
#include "kernels/dense/tiling.cuh"
#include "kernels/warp.cuh"

template <class T, class L> class Conditioning {
  public:
    // Each takes a function that calls its argument on every element that this thread is to count.
    template <class Elements> __device__ void take_matrix(unsigned thread, Elements elements) {
        take(squares_[0], thread, elements);
    }

    template <class Elements> __device__ int take_inverse(unsigned thread, Elements elements) {
        take(squares_[1], thread, elements);
        L::barrier();
        double totals[2] = {};
        for (int warp = 0; warp < WARPS && thread == 0; warp++) {
            totals[0] += squares_[0][warp];
            totals[1] += squares_[1][warp];
        }
        return inverse_is_doubtful(ROUNDOFF<T>, totals[0], totals[1]) ? MEMBER_FLAGGED
                                                                      : MEMBER_OK; // in thread 0
    }

  private:
    static constexpr int WARPS = L::THREADS / L::LANES;

    template <class Elements>
    __device__ static void take(double (&of_warp)[WARPS], unsigned thread, Elements elements) {
        RealOf<T> quick = 0;
        elements([&](T value) { add_square(quick, value); });
        double sum = quick;
        // Doubles are slow on many cards, so they are used only where a float's squares may have
        // left its range.
        if (sizeof quick == 4 && !(quick > 1e-30F && quick < 1e30F)) {
            sum = 0;
            elements([&](T value) { add_square(sum, value); });
        }
        sum = sum_over_lanes<L::LANES>(sum);
        if (thread % L::LANES == 0) of_warp[thread / L::LANES] = sum;
    }

    double squares_[2][WARPS];
};
