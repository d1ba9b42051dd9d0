// Chooses the degree and the squarings for a Taylor polynomial that is evaluated in powers of A^3.
// Each lane of a warp tries one pair. Sizes are base 2 logarithms, so that floats can hold them.
#pragma once

#include "kernels/exponential/nested_taylor.cuh"
#include "kernels/warp.cuh"

// The polynomial has the degree 3 blocks.
constexpr int MOST_BLOCKS = 8;

struct TaylorChoice {
    int blocks, squarings; // no blocks if no pair will do
};

// How the polynomial may be evaluated. With EITHER, a choice of NESTED_BLOCKS means the nested
// form.
enum class Scheme { HORNER, EITHER, NESTED };

struct LogSizes {
    float norm, norm_of_square, reach; // the Frobenius norms of A and A^2, and |A^3|^(1/3)
    float least_result;                // a lower bound on |exp(A)|
    float far_reach = reach;           // for NESTED alone it may be |A^6|^(1/6), which is less
};

struct InverseFactorials {
    double of[3 * MOST_BLOCKS + 2] = {1};
    constexpr InverseFactorials() {
        double factorial = 1;
        for (int k = 1; k < 3 * MOST_BLOCKS + 2; k++) of[k] = 1 / (factorial *= k);
    }
};
static __constant__ const InverseFactorials inverse_factorials;

constexpr float LOG2_E = 1.442695F, LOG_ROUNDOFF = -53;

__device__ inline float log2_of(double value) {
    int exponent = 0;
    return __log2f(static_cast<float>(frexp(value, &exponent))) + exponent;
}

class TaylorChooser {
    const int blocks_ = threadIdx.x % MOST_BLOCKS + 1;
    const float log_coefficient_ = log2_of(inverse_factorials.of[3 * blocks_ + 1]);

    // Bounds the terms past the degree, by |A^(3 j + k)| <= |A^3|^j |A^k| and a geometric series.
    __device__ float log_tail(const LogSizes &a, int squarings) const {
        const float degree = 3 * blocks_, log_reach = a.reach - squarings,
                    second = __fdividef(1, degree + 2), third = __fdividef(second, degree + 3),
                    last = exp2f(3 * log_reach) * third,
                    first_three = exp2f(a.norm - squarings) +
                                  exp2f(a.norm_of_square - 2 * squarings) * second + last;
        return log_coefficient_ + degree * (a.far_reach - squarings) + __log2f(first_three) -
               __log2f(1 - __fdividef(last, degree + 4));
    }

  public:
    // The fewest products for which truncation and cancellation, doubled by each squaring, stay
    // within what each is allowed.
    __device__ TaylorChoice choose(const LogSizes &a, Scheme scheme, float log_truncation,
                                   float log_cancellation) const {
        // The first that bring the reach down to 4, and the next three.
        const int squarings =
            static_cast<int>(ceilf(fmaxf(a.reach - 2, 0))) + threadIdx.x % 32 / MOST_BLOCKS;
        const float reach = exp2f(a.reach - squarings),
                    log_error =
                        log_tail(a, squarings) + (squarings ? LOG2_E * reach : -a.least_result);
        const bool fits =
            log_error <= fmaxf(log_truncation - squarings, LOG_ROUNDOFF - 10) &&
            (reach <= 1 || LOG_ROUNDOFF + 2 * LOG2_E * reach <= log_cancellation - squarings);
        const bool is_nested = scheme != Scheme::HORNER && blocks_ == NESTED_BLOCKS;
        // Ties go to fewer squarings, and then to the higher degree.
        const unsigned cost = ((is_nested ? NESTED_COST_BLOCKS : blocks_) + squarings) << 16U |
                              squarings << 4U | (MOST_BLOCKS - blocks_),
                       least = ~max_over_lanes<32>(
                           fits && (is_nested || scheme != Scheme::NESTED) ? ~cost : 0);
        return {least == ~0U ? 0 : MOST_BLOCKS - static_cast<int>(least & 0xFU),
                static_cast<int>(least >> 4U & 0xFFFU)};
    }
};
