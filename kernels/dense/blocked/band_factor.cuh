// A 16 x 16 matrix in a warp's registers, which multiplies a band on the tensor cores at the full
// precision of its type. tensor_product.cuh says how, and where floats overflow early.
#pragma once

#include "kernels/dense/blocked/bands.cuh"
#include "kernels/dense/tensor_product.cuh"

template <class T> class BandFactor {
  public:
    // entry(row, k) gives an element. Each is asked for once in the warp.
    template <class Entry> __device__ explicit BandFactor(Entry entry) {
#pragma unroll
        for (int half = 0; half < 2; half++)
#pragma unroll
            for (int i = 0; i < 4; i++)
                set(factor_, half, i, entry(row() + i % 2 * 8, depth(half, i / 2)));
    }

    // band += factor * right, or with `replaces`, band = factor * right.
    __device__ void multiply(const BandShape<T> &shape, const T *right, T *band,
                             bool replaces) const {
        const int pitch = shape.pitch;
        right += depth(0, 0) * pitch + lane() / 4;
        band += row() * pitch + lane() % 4 * 2;
#pragma unroll 1
        for (int left = 0; left < shape.width; left += BAND_TILE) {
            Fragment<R, 2> b[PARTS][2];
#pragma unroll
            for (int i = 0; i < 4; i++)
                set(b, i / 2, i % 2, right[(i / 2 * 8 + i % 2) * pitch + left]);
            Pair *const pairs[] = {reinterpret_cast<Pair *>(band + left),
                                   reinterpret_cast<Pair *>(band + 8 * pitch + left)};
            Pair sums[2] = {};
            if (!replaces) sums[0] = *pairs[0], sums[1] = *pairs[1];

            // The real products have a sum each, so that the tensor cores can overlap them.
            R parts[PARTS * PARTS][4];
#pragma unroll
            for (int p = 0; p < PARTS * PARTS; p++) {
#pragma unroll
                for (int i = 0; i < 4; i++) parts[p][i] = -R{0}; // adding to it costs nothing
                add_products<2>(parts[p], factor_[p / PARTS], b[p % PARTS]);
            }
#pragma unroll
            for (int i = 0; i < 4; i++) {
                T &sum = sums[i / 2].at[i % 2];
                if constexpr (PARTS == 1) {
                    add_product(sum, parts[0][i], SCALE);
                } else {
                    add_product(sum.re, parts[0][i] - parts[3][i], SCALE);
                    add_product(sum.im, parts[1][i] + parts[2][i], SCALE);
                }
            }
            *pairs[0] = sums[0], *pairs[1] = sums[1];
        }
    }

  private:
    using R = RealOf<T>;
    static constexpr int PARTS = Parts<T>::COUNT;
    static constexpr R SCALE = sizeof(R) == 4 ? 1 / (LIFT * LIFT) : 1;
    struct alignas(sizeof(T) == 4 ? 8 : 16) Pair {
        T at[2];
    };

    __device__ static int lane() { return threadIdx.x % 32; }

    // Any order of the rows and of the terms gives the same product. In these, the lanes that shared
    // memory serves together use different banks.
    __device__ static int row() {
        constexpr int TOGETHER = 16 / sizeof(T);
        const int g = lane() / 4;
        return g % TOGETHER * (8 / TOGETHER) + g / TOGETHER;
    }
    __device__ static int depth(int half, int i) { return 8 * half + lane() % 4 * 2 + i; }

    template <int N>
    __device__ static void set(Fragment<R, N> (&parts)[PARTS][2], int half, int i, T value) {
        parts[0][half].set(i, real_part(value));
        if constexpr (PARTS == 2) parts[1][half].set(i, value.im);
    }

    Fragment<R, 4> factor_[PARTS][2];
};
