#include "kernels/dense/inverse_blocked.h"

#include "kernels/dense/blocked/kernel.cuh"
#include "kernels/dense/conditioning.cuh"

struct BlockedInverse {
    static constexpr bool SOLVES = false;

    template <class T, bool SPILLS>
    __device__ static void run(const dense_job &job, size_t member,
                               const BlockedMemory<T, SOLVES, SPILLS> &memory) {
        const size_t start = member * job.n * job.n;
        memory.squares.put(0, fetch(static_cast<const T *>(job.operands[0]) + start, memory.bands));
        memory.elimination.run(memory.bands);
        memory.squares.put(
            1, store(memory.bands, memory.elimination, static_cast<T *>(job.operands[1]) + start));
        __syncthreads();
        if (threadIdx.x == 0)
            static_cast<int32_t *>(job.operands[2])[member] =
                status_by_norms<T>(memory.squares.of, blockDim.x / 32);
    }

    // This and `store` return the thread's share of the squared norm.
    template <class T, bool SPILLS>
    __device__ static double fetch(const T *in, const Bands<T, SPILLS> &bands) {
        double squares = 0;
        for (int at = threadIdx.x; at < bands.count * bands.width; at += blockDim.x) {
            const int band = at / bands.width, column = at % bands.width;
            BandColumn<T> entries;
            entries.fetch(in, bands.n, band, column);
            entries.store(bands[band] + column, bands.pitch);
            if (column < bands.n) squares += sum_of_squares<T>(entries);
        }
        return squares;
    }

    template <class T, bool SPILLS>
    __device__ static double store(const Bands<T, SPILLS> &bands,
                                   const BlockedElimination<T, SOLVES> &elimination, T *out) {
        const int n = bands.n;
        double squares = 0;
        for (int at = threadIdx.x; at < bands.count * n; at += blockDim.x) {
            const int top = at / n * BAND, column = at % n;
            T *const from = bands[at / n] + elimination.place_of(column);
            if (column / BAND == at / n) {
                T &diagonal = from[column % BAND * bands.pitch];
                diagonal = diagonal + T{1};
            }
            const T reciprocal = elimination.reciprocal_of(column);
            BandColumn<T> entries;
            entries.load(from, bands.pitch);
#pragma unroll
            for (int i = 0; i < BAND; i++) {
                entries.at[i] = entries.at[i] * reciprocal;
                if (top + i < n) out[elimination.place_of(top + i) * n + column] = entries.at[i];
            }
            squares += sum_of_squares<T>(entries);
        }
        return squares;
    }
};

const blocked_kernel inverse_blocked_kernel = BlockedKernel<BlockedInverse>::table();
