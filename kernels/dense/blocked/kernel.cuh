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

// What a block has. `spare` is one more band in shared memory, for a kernel that asks for it.
template <class T, bool SOLVES, bool SPILLS> struct BlockedMemory {
    WarpSquares &squares;
    BlockedElimination<T, SOLVES> elimination;
    T *spare;
    Bands<T, SPILLS> bands;
};

// K has SOLVES, and run(job, member, memory). One that solves gets the spare band.
template <class K, class T, bool SPILLS>
__global__ void __launch_bounds__(32 * MOST_BLOCKED_WARPS)
    blocked(const __grid_constant__ dense_job job, T *workspace, int in_shared) {
#if __CUDA_ARCH__ >= 800
    extern __shared__ __align__(16) unsigned char memory_at[];
    unsigned char *const shared = pinned(memory_at);
    using Elimination = BlockedElimination<T, K::SOLVES>;
    const BandShape<T> shape(job.n);
    unsigned char *const rest = shared + sizeof(WarpSquares);
    T *const spare = reinterpret_cast<T *>(rest + Elimination::shared_bytes(shape));
    const size_t spilled = (shape.count - in_shared) * shape.elements();
    const BlockedMemory<T, K::SOLVES, SPILLS> memory{
        *reinterpret_cast<WarpSquares *>(shared),
        Elimination(shape, rest),
        spare,
        {shape, spare + K::SOLVES * shape.elements(), workspace + blockIdx.x * spilled, in_shared}};
    for (size_t member = blockIdx.x; member < job.batch; member += gridDim.x) {
        K::run(job, member, memory);
        __syncthreads();
    }
#endif
}

template <class K> class BlockedKernel {
    template <class T> static auto kernel_for(bool spills) {
        return spills ? blocked<K, T, true> : blocked<K, T, false>;
    }

    // The shared memory of each of `resident` blocks on a multiprocessor.
    static cudaError_t share_of_shared(int resident, int *bytes) {
        int whole = 0, reserved = 0, most = 0;
        KERNEL_TRY(device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor, &whole));
        KERNEL_TRY(device_attribute(cudaDevAttrReservedSharedMemoryPerBlock, &reserved));
        KERNEL_TRY(device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, &most));
        *bytes = std::min(most, whole / resident / 128 * 128 - reserved);
        return cudaSuccess;
    }

    template <class T>
    static cudaError_t lay_out_type(T, dense_shape members, int resident, blocked_layout *out) {
        using Elimination = BlockedElimination<T, K::SOLVES>;
        const BandShape<T> shape(members.n);
        const int band_bytes = shape.elements() * sizeof(T),
                  fixed = sizeof(WarpSquares) + Elimination::shared_bytes(shape) +
                          K::SOLVES * band_bytes;
        int room = 0;
        KERNEL_TRY(share_of_shared(resident, &room));
        if (fixed > room || Elimination::panel_warps(shape) > MOST_PANEL_WARPS)
            return cudaErrorLaunchOutOfResources;
        const int in_shared = std::min(shape.count, (room - fixed) / band_bytes);
        const size_t shared_bytes = fixed + in_shared * band_bytes;
        const bool spills = in_shared < shape.count;
        const auto kernel = kernel_for<T>(spills);
        cudaFuncAttributes built;
        KERNEL_TRY(cudaFuncGetAttributes(&built, kernel));
        if (built.ptxVersion < 80) return cudaErrorNotSupported;
        KERNEL_TRY(reserve_shared(kernel, shared_bytes));

        // A warp for each band that is multiplied; or for several, where more would cost a block.
        int processors = 0, warps = 0, blocks = 0;
        KERNEL_TRY(device_attribute(cudaDevAttrMultiProcessorCount, &processors));
        const int fewest = Elimination::panel_warps(shape), multiplied = shape.count - !K::SOLVES;
        for (int each = 1; warps != fewest && blocks < resident * processors; each++) {
            warps = std::max<int>(fewest, ceil_div(multiplied, each));
            KERNEL_TRY(resident_blocks(kernel, 32 * warps, shared_bytes, &blocks));
        }
        if (blocks < resident * processors) return cudaErrorLaunchOutOfResources;
        if (!spills || members.batch < blocks) blocks = members.batch;
        const size_t spilled = static_cast<size_t>(shape.count - in_shared) * band_bytes;
        *out = {members.type, blocks, 32 * warps, in_shared, shared_bytes, blocks * spilled};
        return cudaSuccess;
    }

    static cudaError_t lay_out(dense_shape shape, int resident, blocked_layout *out) {
        return for_type(shape.type,
                        [&](auto element) { return lay_out_type(element, shape, resident, out); });
    }

    static cudaError_t launch(blocked_layout layout, dense_job job, void *workspace,
                              cudaStream_t stream) {
        return for_type(layout.type, [&](auto element) {
            void *arguments[] = {&job, &workspace, &layout.bands_in_shared};
            return cudaLaunchKernel(
                (const void *)kernel_for<decltype(element)>(layout.workspace_bytes != 0),
                std::min<int64_t>(layout.blocks, job.batch), layout.threads, arguments,
                layout.shared_bytes, stream);
        });
    }

  public:
    static constexpr blocked_kernel table() { return {lay_out, launch}; }
};
