// The last step of chain, once w' = y' P^-1 is known: z = w' x, and whether it is doubted. A kernel
// that works with the transpose of P exchanges x and y'.
#pragma once

#include "kernels/dense/singular.h"
#include "kernels/warp.cuh"

template <class T> class ChainSums {
  public:
    // Takes an element of the row w', the same one of x, any one of y, and any one pivot's size.
    __device__ void add(T w, T x, T y, double pivot) {
        add_product(z_, w, x);
        add_square(signs_.w_squares, w);
        add_square(signs_.y_squares, y);
        solve_signs_add_pivot(&signs_, pivot);
    }

    // Takes any share of the squared norms of A and B.
    __device__ void add_factors(double a_squares, double b_squares) {
        signs_.a_squares += a_squares;
        signs_.b_squares += b_squares;
    }

    // Sums over each run of LANES lanes. The whole warp calls it, and pointers that are not null
    // are written. Returns whether it wrote a flag.
    template <int LANES> __device__ bool finish(int n, T *z, int32_t *status) const {
        const T total = sum_over_lanes<LANES>(z_);
        const solve_signs signs = {
            over_lanes<LANES>(signs_.least_pivot, [](double a, double b) { return fmin(a, b); }),
            over_lanes<LANES>(signs_.greatest_pivot, [](double a, double b) { return fmax(a, b); }),
            sum_over_lanes<LANES>(signs_.a_squares),
            sum_over_lanes<LANES>(signs_.b_squares),
            sum_over_lanes<LANES>(signs_.w_squares),
            sum_over_lanes<LANES>(signs_.y_squares),
        };
        if (z) *z = total;
        if (!status) return false;
        const bool flagged =
            solve_is_doubtful(ROUNDOFF<T>, n, signs) || !isfinite(magnitude(total));
        *status = flagged ? MEMBER_FLAGGED : MEMBER_OK;
        return flagged;
    }

  private:
    T z_ = {};
    solve_signs signs_ = {INFINITY, 0, 0, 0, 0, 0};
};
