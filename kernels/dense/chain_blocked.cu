// The product is summed in the bands that are then eliminated.
#include "kernels/dense/chain_blocked.h"

#include "kernels/dense/blocked/kernel.cuh"
#include "kernels/dense/blocked/product.cuh"
#include "kernels/dense/chain_sums.cuh"

#ifndef REGS
#define REGS 96
#endif
struct BlockedChain {
    static constexpr int SPARE_ROWS = 2;
    template <class T, bool SPILLS> static constexpr int REGISTERS = sizeof(T) == 4 ? 80 : sizeof(T) == 16 || SPILLS ? 128 : REGS;

    // Solves w' P = y', and stores z and the status.
    template <class T, int COLUMNS, bool SPILLS>
    __device__ static void run(const dense_job &job, size_t member,
                               const BlockedMemory<T, COLUMNS, SPILLS> &memory) {
        const int n = job.n, thread = threadIdx.x;
        const auto input = [&](int i, int size) {
            return static_cast<const T *>(job.operands[i]) + member * size;
        };
        const T *a = input(0, n * n), *b = input(1, n * n), *x = input(2, n), *y = input(3, n);
        WarpSquares &squares = memory.fixed.squares;
        prefetch(b, n * n);
        if (!SPILLS) prefetch(a, n * n);
        prefetch(x, n);
#pragma unroll 1
        for (int column = thread; column < n; column += blockDim.x)
            memory.spare[column] = conjugate(y[column]);
        RealOf<T> own[2] = {};
        multiply_into(memory.bands, a, b, own);
        squares.put(0, own[0]);
        squares.put(1, own[1]);
        eliminate<false, COLUMNS>(memory.bands, memory.fixed.panel, memory.pivots);
        const T *w = substitute(memory.bands, memory.pivots.places, memory.spare);
        if (thread >= 32) return;

        ChainSums<T> sums;
        if (thread < blockDim.x / 32) sums.add_factors(squares.of[thread][0], squares.of[thread][1]);
#pragma unroll 1
        for (int k = thread; k < n; k += 32) {
            const T inverse = memory.pivots.reciprocals[k];
            sums.add(w[memory.pivots.places[k]] * inverse, x[k], y[k],
                     magnitude(quick_reciprocal(inverse)));
        }
        sums.template finish<32>(
            n, thread == 0 ? static_cast<T *>(job.operands[4]) + member : nullptr,
            thread == 0 ? static_cast<int32_t *>(job.operands[5]) + member : nullptr);
    }

    // Applies each reduced band in turn to a row vector, which passes between the two spare rows. In
    // the one returned, the element at the place of row k's pivot, times that pivot's reciprocal, is
    // element k of the vector times the inverse.
    template <class T, bool SPILLS>
    __device__ static const T *substitute(const Bands<T, SPILLS> &bands,
                                          const unsigned char *places, T *spare) {
        T *row = spare, *next = spare + bands.pitch;
        for (int k = 0; k < bands.count; k++) {
            const BandPlaces of_band(places + k * BAND);
#pragma unroll 1
            for (int column = threadIdx.x; column < bands.n; column += blockDim.x) {
                BandColumn<T> multiples;
                multiples.load(bands[k] + column, bands.pitch);
                T sum = row[column];
#pragma unroll
                for (int i = 0; i < BAND; i++) add_product(sum, row[of_band[i]], multiples.at[i]);
                next[column] = sum;
            }
            T *const spent = row;
            row = next, next = spent;
            __syncthreads();
        }
        return row;
    }
};

const blocked_kernel chain_blocked_kernel = BlockedKernel<BlockedChain>::table();
