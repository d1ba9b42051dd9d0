// Builds a blocked_kernel from the device code for one member.
#pragma once

#include "kernels/dense/blocked/elimination.cuh"
#include "kernels/dense/blocked/layout.h"
#include "kernels/dense/tiling.cuh"

#include <algorithm>

constexpr int MOST_BLOCKED_WARPS = 16;

// Each warp's share of two squared norms.
struct WarpSquares {
    double of[MOST_BLOCKED_WARPS][2];

    __device__ void put(int which, double own) {
        const double sum = sum_over_lanes<32>(own);
        if (threadIdx.x % 32 == 0) of[threadIdx.x / 32][which] = sum;
    }
};

// What a block has. `spare` is more rows in shared memory, for a kernel that asks for them.
template <class T, int COLUMNS, bool SPILLS> struct BlockedMemory {
    struct Fixed {
        WarpSquares squares;
        typename Panel<T, COLUMNS>::Shared panel;
    };

    Fixed &fixed;
    Pivots<T> pivots;
    T *spare;
    Bands<T, SPILLS> bands;

    // All but the bands.
    __host__ __device__ static int bytes(const BandShape<T> &shape) {
        return sizeof(Fixed) + shape.count * BAND * (sizeof(T) + 1);
    }
};

// The most that a thread may have. With more, fewer blocks would share a multiprocessor than its
// shared memory allows.
template <class T, bool SPILLS>
constexpr int BLOCKED_REGISTERS = sizeof(T) == 4              ? 80
                                  : sizeof(T) == 16 || SPILLS ? 128
                                                              : 96;

// K has run(job, member, memory), SPARE_ROWS and LEAST_N.
template <class K, class T, int COLUMNS, bool SPILLS>
__global__ void __launch_bounds__(65536 / BLOCKED_REGISTERS<T, SPILLS> / 128 * 128, 1)
    blocked(const __grid_constant__ dense_job job, T *workspace, int in_shared) {
#if __CUDA_ARCH__ >= 800
    using Memory = BlockedMemory<T, COLUMNS, SPILLS>;
    let_next_kernel_start(); // the second pass
    extern __shared__ __align__(16) unsigned char memory_at[];
    unsigned char *const shared = pinned(memory_at);
    const BandShape<T> shape(job.n);
    auto *const fixed = reinterpret_cast<typename Memory::Fixed *>(shared);
    T *const reciprocals = reinterpret_cast<T *>(fixed + 1);
    T *const spare = reinterpret_cast<T *>(shared + Memory::bytes(shape));
    const size_t spilled = (shape.count - in_shared) * shape.elements();
    const Memory memory{
        *fixed,
        {reciprocals, reinterpret_cast<unsigned char *>(reciprocals + shape.count * BAND)},
        spare,
        {shape, spare + K::SPARE_ROWS * shape.pitch, workspace + blockIdx.x * spilled, in_shared}};
    for (size_t member = blockIdx.x; member < job.batch; member += gridDim.x) {
        K::run(job, member, memory);
        __syncthreads();
    }
#endif
}

template <class K> class BlockedKernel {
    // How many bands fit in the shared memory of each of `resident` blocks on a multiprocessor.
    static cudaError_t bands_that_fit(int resident, int fixed_bytes, int band_bytes, int *bands) {
        int whole = 0, reserved = 0, most = 0;
        KERNEL_TRY(device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor, &whole));
        KERNEL_TRY(device_attribute(cudaDevAttrReservedSharedMemoryPerBlock, &reserved));
        KERNEL_TRY(device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, &most));
        *bands =
            (std::min(most, whole / resident / 128 * 128 - reserved) - fixed_bytes) / band_bytes;
        return cudaSuccess;
    }

    // A block that is alone on its multiprocessor leaves it idle during each panel. So two share it
    // if most of their bands still fit, and their registers do.
    static cudaError_t choose_bands_in_shared(int64_t batch, int count, int warps, int fixed_bytes,
                                              int band_bytes, int *in_shared) {
        int processors = 0, alone = 0, paired = 0;
        KERNEL_TRY(device_attribute(cudaDevAttrMultiProcessorCount, &processors));
        KERNEL_TRY(bands_that_fit(1, fixed_bytes, band_bytes, &alone));
        KERNEL_TRY(bands_that_fit(2, fixed_bytes, band_bytes, &paired));
        const bool pairs =
            batch > processors && 3 * paired >= 2 * count && 2 * warps <= MOST_BLOCKED_WARPS;
        *in_shared = std::min(count, pairs ? paired : alone);
        return cudaSuccess;
    }

    template <class T, int COLUMNS>
    static cudaError_t lay_out_columns(dense_shape members, int bands_per_warp,
                                       blocked_layout *out) {
        const BandShape<T> shape(members.n);
        const int warps = std::max<int>(Panel<T, COLUMNS>::warps(shape),
                                        ceil_div(shape.count, bands_per_warp)),
                  band_bytes = shape.elements() * sizeof(T),
                  fixed_bytes = BlockedMemory<T, COLUMNS, true>::bytes(shape) +
                                K::SPARE_ROWS * shape.pitch * sizeof(T);
        int in_shared = 0, blocks = 0;
        KERNEL_TRY(choose_bands_in_shared(members.batch, shape.count, warps, fixed_bytes,
                                          band_bytes, &in_shared));
        const size_t shared_bytes = fixed_bytes + in_shared * band_bytes,
                     spilled_bytes = (shape.count - in_shared) * band_bytes;

        // Only the kernel that takes every size is built to spill.
        constexpr bool MAY_SPILL = COLUMNS == 2;
        if (spilled_bytes != 0 && !MAY_SPILL)
            return lay_out_columns<T, 2>(members, bands_per_warp, out);
        const auto kernel =
            spilled_bytes ? blocked<K, T, COLUMNS, MAY_SPILL> : blocked<K, T, COLUMNS, false>;
        KERNEL_TRY(reserve_shared_from(80, kernel, shared_bytes));
        KERNEL_TRY(resident_blocks(kernel, 32 * warps, shared_bytes, &blocks));
        // Each block needs its own workspace, so those that spill take many members each.
        if (spilled_bytes == 0 || members.batch < blocks)
            blocks = std::min<int64_t>(members.batch, INT32_MAX);
        *out = {(const void *)kernel,  blocks, 32 * warps, in_shared, shared_bytes,
                blocks * spilled_bytes};
        return cudaSuccess;
    }

    // One warp takes the panel as far as its registers allow.
    static cudaError_t lay_out(dense_shape shape, int bands_per_warp, blocked_layout *out) {
        if (shape.n < K::LEAST_N || shape.n > MOST_BLOCKED_WARPS * BAND)
            return cudaErrorLaunchOutOfResources;
        return for_type(shape.type, [&](auto element) {
            using T = decltype(element);
            if (shape.n <= 32) return lay_out_columns<T, 1>(shape, bands_per_warp, out);
            if constexpr (sizeof(T) < 16)
                if (shape.n > 64 && shape.n <= 96)
                    return lay_out_columns<T, 3>(shape, bands_per_warp, out);
            return lay_out_columns<T, 2>(shape, bands_per_warp, out);
        });
    }

    static cudaError_t launch(blocked_layout layout, dense_job job, void *workspace,
                              cudaStream_t stream) {
        void *arguments[] = {&job, &workspace, &layout.bands_in_shared};
        return cudaLaunchKernel(layout.function, std::min<int64_t>(layout.blocks, job.batch),
                                layout.threads, arguments, layout.shared_bytes, stream);
    }

  public:
    static constexpr blocked_kernel table() { return {lay_out, launch}; }
};
