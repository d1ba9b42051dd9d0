#include "kernels/dense/inverse_blocked.h"

#include "kernels/dense/blocked/kernel.cuh"
#include "kernels/dense/conditioning.cuh"

struct BlockedInverse {
    static constexpr int SPARE_ROWS = 0, LEAST_N = 1;

    template <class T, int COLUMNS, bool SPILLS>
    __device__ static void run(const dense_job &job, size_t member,
                               const BlockedMemory<T, COLUMNS, SPILLS> &memory) {
        const size_t start = member * job.n * job.n;
        memory.fixed.squares.put(
            0, fetch(settled(static_cast<const T *>(job.operands[0]) + start), memory.bands));
        __syncthreads();
        eliminate<true, COLUMNS>(memory.bands, memory.fixed.panel, memory.pivots, [](int) {});
        memory.fixed.squares.put(1, store(memory.bands, memory.pivots,
                                          settled(static_cast<T *>(job.operands[1]) + start)));
        __syncthreads();
        if (threadIdx.x == 0)
            static_cast<int32_t *>(job.operands[2])[member] =
                status_by_norms<T>(memory.fixed.squares.of, blockDim.x / 32);
    }

    // This and `store` return the thread's share of the squared norm.
    template <class T, bool SPILLS>
    __device__ static double fetch(const T *in, const Bands<T, SPILLS> &bands) {
        if (!SPILLS) prefetch(in, bands.n * bands.n);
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
    __device__ static double store(const Bands<T, SPILLS> &bands, const Pivots<T> &pivots, T *out) {
        const int n = bands.n;
        double squares = 0;
        for (int at = threadIdx.x; at < bands.count * n; at += blockDim.x) {
            const int top = at / n * BAND, column = at % n;
            T *const from = bands[at / n] + pivots.places[column];
            if (column / BAND == at / n) {
                T &diagonal = from[column % BAND * bands.pitch];
                diagonal = diagonal + T{1};
            }
            const T reciprocal = pivots.reciprocals[column];
            const BandPlaces places(pivots.places + top);
            BandColumn<T> entries;
            entries.load(from, bands.pitch);
#pragma unroll
            for (int i = 0; i < BAND; i++) entries.at[i] = entries.at[i] * reciprocal;
            entries.for_first(n - top, [&](T value, int i) {
                store_once(out + (places[i] * n + column), value);
            });
            squares += sum_of_squares<T>(entries);
        }
        return squares;
    }
};

const blocked_kernel inverse_blocked_kernel = BlockedKernel<BlockedInverse>::table();
