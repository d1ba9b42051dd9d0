// Applies inverse_is_doubtful to a matrix and its inverse, each spread over a group's threads.
#pragma once

#include "kernels/dense/singular.h"
#include "kernels/dense/tiling.cuh"
#include "kernels/warp.cuh"

// `elements` calls its argument on every element that this thread is to count.
template <class T, class Elements> __device__ inline double sum_of_squares(Elements elements) {
    RealOf<T> quick = 0;
    elements([&](T value) { add_square(quick, value); });
    double sum = quick;
    // Doubles are slow on many cards, so they are used only where a float's squares may have left
    // its range.
    if (sizeof quick == 4 && !(quick > 1e-30F && quick < 1e30F)) {
        sum = 0;
        elements([&](T value) { add_square(sum, value); });
    }
    return sum;
}

// From each warp's share of the squared norms of the matrix and of its inverse.
template <class T> __device__ inline int status_by_norms(const double (*squares)[2], int warps) {
    double totals[2] = {};
    for (int warp = 0; warp < warps; warp++) {
        totals[0] += squares[warp][0];
        totals[1] += squares[warp][1];
    }
    return inverse_is_doubtful(ROUNDOFF<T>, totals[0], totals[1]) ? MEMBER_FLAGGED : MEMBER_OK;
}

// For a tiling.
template <class T, class L> class Conditioning {
  public:
    template <class Elements> __device__ void take_matrix(unsigned thread, Elements elements) {
        take(0, thread, elements);
    }

    // Thread 0 gets the status.
    template <class Elements> __device__ int take_inverse(unsigned thread, Elements elements) {
        take(1, thread, elements);
        L::barrier();
        return thread == 0 ? status_by_norms<T>(squares_, WARPS) : MEMBER_OK;
    }

  private:
    static constexpr int WARPS = L::THREADS / L::LANES;

    template <class Elements> __device__ void take(int which, unsigned thread, Elements elements) {
        const double sum = sum_over_lanes<L::LANES>(sum_of_squares<T>(elements));
        if (thread % L::LANES == 0) squares_[thread / L::LANES][which] = sum;
    }

    double squares_[WARPS][2];
};
