// The product is summed in the bands that are then eliminated.
#include "kernels/dense/chain_blocked.h"

#include "kernels/dense/blocked/kernel.cuh"
#include "kernels/dense/chain_sums.cuh"

struct BlockedChain {
    static constexpr bool SOLVES = true;

    // Solves w' P = y', and stores z and the status.
    template <class T, bool SPILLS>
    __device__ static void run(const dense_job &job, size_t member,
                               const BlockedMemory<T, SOLVES, SPILLS> &memory) {
        const int n = job.n, thread = threadIdx.x;
        const auto input = [&](int i, int size) {
            return static_cast<const T *>(job.operands[i]) + member * size;
        };
        const T *x = input(2, n), *y = input(3, n);
        multiply(input(0, n * n), input(1, n * n), memory);
        const T carried =
            memory.elimination.run(memory.bands, thread < n ? conjugate(y[thread]) : T{});
        if (thread < n) memory.spare[thread] = carried;
        __syncthreads();
        if (thread >= 32) return;

        ChainSums<T> sums;
        if (thread < blockDim.x / 32)
            sums.add_factors(memory.squares.of[thread][0], memory.squares.of[thread][1]);
        for (int k = thread; k < n; k += 32) {
            const T inverse = memory.elimination.reciprocal_of(k);
            sums.add(memory.spare[memory.elimination.place_of(k)] * inverse, x[k], y[k],
                     magnitude(reciprocal(inverse)));
        }
        sums.template finish<32>(
            n, thread == 0 ? static_cast<T *>(job.operands[4]) + member : nullptr,
            thread == 0 ? static_cast<int32_t *>(job.operands[5]) + member : nullptr);
    }

    // B passes through the spare band, and A goes straight to registers.
    template <class T, bool SPILLS>
    __device__ static void multiply(const T *a, const T *b,
                                    const BlockedMemory<T, SOLVES, SPILLS> &memory) {
        const auto &bands = memory.bands;
        const int n = bands.n;
        RealOf<T> squares[2] = {};
#if PREFETCH
        for (int at = threadIdx.x * (128 / sizeof(T)); at < n * n; at += blockDim.x * (128 / sizeof(T))) {
            asm volatile("prefetch.global.L2 [%0];" ::"l"(a + at));
            asm volatile("prefetch.global.L2 [%0];" ::"l"(b + at));
        }
#endif
        for (int k = 0; k < bands.count; k++) {
            BandColumn<T> entries;
            if (threadIdx.x < bands.width) entries.fetch(b, n, k, threadIdx.x);
            __syncthreads();
            if (threadIdx.x < bands.width) {
                entries.store(memory.spare + threadIdx.x, bands.pitch);
                entries([&](T value) { add_square(squares[1], value); });
            }
            __syncthreads();
            for (int band = threadIdx.x / 32; band < bands.count; band += blockDim.x / 32)
                BandFactor<T>([&](int i, int j) {
                    const int row = band * BAND + i, column = k * BAND + j;
                    const T value = row < n && column < n ? a[row * n + column] : T{};
                    add_square(squares[0], value);
                    return value;
                }).multiply(bands, memory.spare, bands[band], k == 0);
        }
        memory.squares.put(0, squares[0]);
        memory.squares.put(1, squares[1]);
    }
};

const blocked_kernel chain_blocked_kernel = BlockedKernel<BlockedChain>::table();
