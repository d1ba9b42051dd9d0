// Builds a tiled_kernel from the device code for one group of threads, and a list of tilings.
#pragma once

#include "kernels/dense/tiling.h"
#include "kernels/occupancy.cuh"
#include "kernels/overlap.cuh"
#include "kernels/scalar.cuh"

#include <algorithm>

// A group is DOWN x ACROSS threads, each holding ROWS x COLUMNS elements. A thread's rows are DOWN
// apart and its columns ACROSS apart, so that neighbouring lanes touch neighbouring memory.
template <int TILE_, int DOWN_, int ACROSS_> struct Tiling {
    static constexpr int TILE = TILE_, DOWN = DOWN_, ACROSS = ACROSS_;
    static constexpr int THREADS = DOWN * ACROSS, ROWS = TILE / DOWN, COLUMNS = TILE / ACROSS;
    static constexpr int LANES = THREADS < 32 ? THREADS : 32; // of a warp that are in one group
    static constexpr int GROUPS = THREADS < 64 ? 64 / THREADS : 1; // in a block
    static_assert(ROWS * DOWN == TILE && COLUMNS * ACROSS == TILE && LANES % ACROSS == 0 &&
                  THREADS % LANES == 0);

    __device__ static int row_of(unsigned thread, int i) { return thread / ACROSS + DOWN * i; }
    __device__ static int column_of(unsigned thread, int j) { return thread % ACROSS + ACROSS * j; }

    __device__ static void barrier() {
        if constexpr (THREADS <= 32)
            __syncwarp();
        else
            __syncthreads();
    }

    // A barrier, which also says whether any thread of the group, or of its warp, passed true.
    __device__ static bool any(bool own) {
        if constexpr (THREADS > 32) return __syncthreads_or(own);
        __syncwarp();
        return __any_sync(~0U, own);
    }
};

// L with each thread's columns in runs of RUN, for wider loads and stores.
template <class L, int RUN> struct InRuns : L {
    __device__ static int column_of(unsigned thread, int j) {
        return L::column_of(thread, j / RUN) * RUN + j % RUN;
    }
};

// A group's place in the job. One past the end repeats the last piece of work, so that it keeps up
// with the rest of its warp, and must store nothing.
struct Group {
    unsigned thread, piece;
    bool stores;
};

// The registers that hold a tiling's elements in each thread.
template <class T, class L> constexpr int TILE_REGISTERS = L::ROWS *L::COLUMNS * sizeof(T) / 4;

// What a kernel is unless it says otherwise. It adds REGISTERS (about what a thread needs), a
// Shared struct, and run(job, shared, group).
struct KernelDefaults {
    static constexpr bool SPLITS = false;
    static constexpr int ARCHITECTURE = 0;           // the least compute capability, times ten
    static size_t least_shared_bytes() { return 0; } // for a block, whatever its groups need
};

// Asking for as many blocks as the registers allow keeps the compiler from spending them on
// unrolling.
template <class K, class L>
constexpr int BLOCKS_WANTED = 65536 / (L::THREADS * L::GROUPS) / ((K::REGISTERS + 7) / 8 * 8);

// Keeps an address in shared memory in a register. On Hopper the compiler would rather work it out
// again in every loop, from a special register that is slow to read; it cannot see through a
// shuffle.
template <class T> __device__ inline T *pinned(T *shared) {
#ifdef __CUDA_ARCH__
    unsigned address = __cvta_generic_to_shared(shared);
    address = __shfl_sync(~0U, address, threadIdx.x % 32);
    return static_cast<T *>(__cvta_shared_to_generic(address));
#else
    return shared;
#endif
}

template <class K, class L>
__global__ void __launch_bounds__(L::THREADS *L::GROUPS,
                                  BLOCKS_WANTED<K, L> < 16 ? BLOCKS_WANTED<K, L> : 16)
    tiled(const __grid_constant__ dense_job job, unsigned pieces) {
    extern __shared__ __align__(16) unsigned char shared[];
    let_next_kernel_start(); // the second pass, where there is one
    const unsigned group = L::GROUPS == 1 ? 0 : threadIdx.x / L::THREADS,
                   wanted = blockIdx.x * L::GROUPS + group;
    const bool stores = L::GROUPS == 1 || wanted < pieces;
    K::run(job, *pinned(reinterpret_cast<typename K::Shared *>(shared) + group),
           {threadIdx.x - group * L::THREADS, stores ? wanted : pieces - 1, stores});
}

template <template <class, class> class Kernel, class... Tilings> class TiledKernel {
    template <class K, class L> struct Instance {
        static size_t shared_bytes() {
            return std::max(L::GROUPS * sizeof(typename K::Shared), K::least_shared_bytes());
        }

        static cudaError_t reserve() {
            return reserve_shared_from(K::ARCHITECTURE, tiled<K, L>, shared_bytes());
        }

        static cudaError_t launch(dense_job job, cudaStream_t stream) {
            const int64_t across = ceil_div(job.n, L::TILE), count = job.batch * across * across;
            if (count > INT32_MAX || (across > 1 && !K::SPLITS))
                return cudaErrorInvalidConfiguration;
            unsigned pieces = count;
            void *arguments[] = {&job, &pieces};
            return cudaLaunchKernel((const void *)tiled<K, L>, ceil_div(count, L::GROUPS),
                                    L::THREADS * L::GROUPS, arguments, shared_bytes(), stream);
        }
    };

    template <class K, class L, class Visit>
    static void visit_one([[maybe_unused]] square_tiling tiling, [[maybe_unused]] Visit visitor,
                          [[maybe_unused]] cudaError_t &status) {
        if constexpr (K::REGISTERS <= 255 && BLOCKS_WANTED<K, L> != 0)
            if (tiling.tile == L::TILE && tiling.threads == L::THREADS)
                status = visitor(Instance<K, L>{});
    }

    template <class T, class Visit>
    static cudaError_t visit_type(T, square_tiling tiling, Visit visitor) {
        cudaError_t status = cudaErrorLaunchOutOfResources;
        (visit_one<Kernel<T, Tilings>, Tilings>(tiling, visitor, status), ...);
        return status;
    }

    template <class Visit> static cudaError_t visit(square_tiling tiling, Visit visitor) {
        return for_type(tiling.type,
                        [&](auto element) { return visit_type(element, tiling, visitor); });
    }

    static bool exists(int tile, int threads) {
        return ((tile == Tilings::TILE && threads == Tilings::THREADS) || ...);
    }

    static cudaError_t reserve(square_tiling tiling) {
        return visit(tiling, [](auto instance) { return instance.reserve(); });
    }

    static cudaError_t launch(square_tiling tiling, dense_job job, cudaStream_t stream) {
        return visit(tiling, [&](auto instance) { return instance.launch(job, stream); });
    }

  public:
    static constexpr tiled_kernel table() {
        return {(Kernel<float, Tilings>::SPLITS && ...), exists, reserve, launch};
    }
};
