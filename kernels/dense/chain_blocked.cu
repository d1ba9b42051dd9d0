// The transpose of the product is summed in the bands that are then eliminated.
#include "kernels/dense/chain_blocked.h"

#include "kernels/dense/blocked/kernel.cuh"
#include "kernels/dense/blocked/product.cuh"
#include "kernels/dense/chain_sums.cuh"

struct BlockedChain {
    // x, y's conjugate, and two that the solution passes between.
    static constexpr int SPARE_ROWS = 4;
    static constexpr int LEAST_N = BAND;

    // Solves P w = x, and stores z and the status.
    template <class T, int COLUMNS, bool SPILLS>
    __device__ static void run(const dense_job &job, size_t member,
                               const BlockedMemory<T, COLUMNS, SPILLS> &memory) {
        const int n = job.n, thread = threadIdx.x;
        const auto input = [&](int i, int size) {
            return static_cast<const T *>(job.operands[i]) + member * size;
        };
        const auto &bands = memory.bands;
        const T *a = input(0, n * n), *b = input(1, n * n);
        prefetch(a, n * n);
        if (!SPILLS) prefetch(b, n * n);
        T *const x = memory.spare, *const y = x + bands.pitch;
        const auto row_before = [&](int band) { return y + (1 + band % 2) * bands.pitch; };
#pragma unroll 1
        for (int k = thread; k < n; k += blockDim.x) {
            const T of_x = input(2, n)[k], of_y = input(3, n)[k];
            x[k] = of_x, y[k] = conjugate(of_y), row_before(0)[k] = of_x;
        }

        WarpSquares &squares = memory.fixed.squares;
        RealOf<T> own[2] = {};
        if (rows_are_aligned(a, n))
            multiply_transposed<true>(bands, a, b, own);
        else
            multiply_transposed<false>(bands, a, b, own);
        squares.put(0, own[0]);
        squares.put(1, own[1]);
        // The first warp has made the first band, so it need not wait if the panel is its alone.
        if (Panel<T, COLUMNS>::warps(bands) > 1) __syncthreads();

        const auto substitute = [&](int band, int first, int stride) {
            apply_to_row(bands, band, memory.pivots.places, row_before(band), row_before(band + 1),
                         first, stride);
        };
        eliminate<false, COLUMNS>(bands, memory.fixed.panel, memory.pivots,
                                  [&](int band) { substitute(band, thread % 32, 32); });
        substitute(bands.count - 1, thread, blockDim.x);
        __syncthreads();
        const T *w = row_before(bands.count);
        if (thread >= 32) return;

        ChainSums<T> sums;
        if (thread < blockDim.x / 32)
            sums.add_factors(squares.of[thread][0], squares.of[thread][1]);
#pragma unroll 1
        for (int k = thread; k < n; k += 32) {
            const T inverse = memory.pivots.reciprocals[k];
            sums.add(w[memory.pivots.places[k]] * inverse, y[k], x[k],
                     magnitude(quick_reciprocal(inverse)));
        }
        sums.template finish<32>(
            n, thread == 0 ? static_cast<T *>(job.operands[4]) + member : nullptr,
            thread == 0 ? static_cast<int32_t *>(job.operands[5]) + member : nullptr);
    }

    // Applies a reduced band to a row vector. After the last band, the element at the place of row
    // k's pivot, times that pivot's reciprocal, is element k of the vector times the inverse.
    template <class T, bool SPILLS>
    __device__ static void apply_to_row(const Bands<T, SPILLS> &bands, int band,
                                        const unsigned char *places, const T *row, T *out,
                                        int first, int stride) {
        const BandPlaces of_band(places + band * BAND);
#pragma unroll 1
        for (int column = first; column < bands.n; column += stride) {
            BandColumn<T> multiples;
            multiples.load(bands[band] + column, bands.pitch);
            T sum = row[column];
#pragma unroll
            for (int i = 0; i < BAND; i++) add_product(sum, row[of_band[i]], multiples.at[i]);
            out[column] = sum;
        }
    }
};

const blocked_kernel chain_blocked_kernel = BlockedKernel<BlockedChain>::table();
