// Each block owns a run of rows. Where they fit, it keeps its part of the matrix, and of the
// vectors that no other block reads, in shared memory. An iteration then costs little but its
// barriers.
#include "kernels/krylov/resident.h"

#include "kernels/cluster_sum.cuh"
#include "kernels/krylov/fused.cuh"
#include "kernels/occupancy.cuh"

#include <algorithm>

namespace {

// Every warp pays for each barrier and reduction, so there are few, with many loads in flight.
constexpr int THREADS = 512, BATCH = 8;

__host__ __device__ constexpr unsigned private_vectors(solver_method method, bool preconditioned) {
    return method_vectors(method, preconditioned, false) &
           ~method_vectors(method, preconditioned, true);
}

// Shared memory, handed out until it is gone.
struct Cache {
    char *at;
    size_t left;

    // A pointer that takes the same indices as `global`, for elements [first, end); or `global`.
    template <class T> __device__ T *keep(T *global, unsigned first, unsigned end, bool copies) {
        const size_t bytes = ceil_div((end - first) * sizeof(T), 16) * 16;
        if (bytes > left) return global;
        auto *kept = reinterpret_cast<std::remove_const_t<T> *>(at);
        at += bytes, left -= bytes;
        for (unsigned i = first + threadIdx.x; copies && i < end; i += THREADS)
            kept[i - first] = global[i];
        // Through an integer, since the result may lie outside shared memory's window.
        return reinterpret_cast<T *>(reinterpret_cast<uintptr_t>(kept) - first * sizeof(T));
    }
};

template <class T>
__device__ void cache_rows(solver_system &system, unsigned vectors, unsigned first, unsigned end,
                           Cache cache) {
    kernel_csr &a = system.a.entries;
    const unsigned first_start = system.a.sliced ? first / SLICE_ROWS : first,
                   last_start = system.a.sliced ? ceil_div(end, SLICE_ROWS) : end;
    const unsigned first_entry = a.row_starts[first_start], end_entry = a.row_starts[last_start];
#pragma unroll
    for (int id = 0; id < VECTOR_IDS; id++)
        if (vectors >> id & 1)
            system.vectors[id] =
                cache.keep(static_cast<T *>(system.vectors[id]), first, end, false);
    if (system.inverse_diagonal)
        system.inverse_diagonal =
            cache.keep(static_cast<const T *>(system.inverse_diagonal), first, end, true);
    a.row_starts = cache.keep(a.row_starts, first_start, last_start + 1, true);
    a.columns = cache.keep(a.columns, first_entry, end_entry, true);
    a.values = cache.keep(static_cast<const T *>(a.values), first_entry, end_entry, true);
}

template <class T, solver_method METHOD, bool PRECONDITIONED>
__global__ void __launch_bounds__(THREADS, 1)
    resident_solver(resident_layout layout, solver_system given, solver_state initial,
                    double2 *partials) {
    extern __shared__ int4 memory[];
    __shared__ solver_system system;
    __shared__ solver_state state;
    const unsigned first = blockIdx.x * layout.rows_a_block,
                   end = min(first + layout.rows_a_block, given.a.entries.rows);
    constexpr unsigned PRIVATE = private_vectors(METHOD, PRECONDITIONED);
    if (first < end)
        cache_rows<T>(given, PRIVATE, first, end,
                      {reinterpret_cast<char *>(memory), layout.shared_bytes});
    __shared__ ClusterSum cluster;
    GridSum grid(partials);
    const bool in_cluster = layout.in_cluster && gridDim.x > 1;
    const auto barrier = [&] { in_cluster ? cluster.barrier() : grid.barrier(); };
    if (threadIdx.x == 0) system = given, state = initial, cluster.open();
    barrier();

    unsigned turn = 0;
    while (state.phase != PHASE_DONE) {
        for_index<0, method_phases(METHOD)>(state.phase, [&](auto index) {
            using Phase = Fused<METHOD, PRECONDITIONED, index.value>;
            const unsigned stride =
                Phase::HAS_PRODUCT ? THREADS >> (__ffs(system.a.lanes) - 1) : THREADS;
            const double2 share =
                Phase::template pass<T, BATCH>(system, state, {first, end, stride});
            const auto conclude = [&](double2 totals) { Phase::conclude(state, totals); };
            constexpr bool PUBLISHES =
                Phase::IS_OUTER ||
                traffic_of(Phase::get()).stores & method_vectors(METHOD, PRECONDITIONED, true);
            if constexpr (!Phase::HAS_SUMS) {
                barrier();
                if (threadIdx.x == 0) conclude({});
            } else if (in_cluster) {
                cluster.template to_one_thread<Phase::SUMS, PUBLISHES>(turn++, share, conclude);
            } else {
                grid.template to_one_thread<Phase::SUMS>(share, conclude);
            }
            __syncthreads();
        });
    }
    if (blockIdx.x > 0 || threadIdx.x > 0) return;
    write_info(state, system.info);
    *system.mirror = state;
}

using Kernel = void (*)(resident_layout, solver_system, solver_state, double2 *);

template <class T> Kernel kernel_for(const resident_layout &layout) {
    if (layout.method == METHOD_CG)
        return layout.preconditioned ? resident_solver<T, METHOD_CG, true>
                                     : resident_solver<T, METHOD_CG, false>;
    return layout.preconditioned ? resident_solver<T, METHOD_BICGSTAB, true>
                                 : resident_solver<T, METHOD_BICGSTAB, false>;
}

Kernel kernel_for(kernel_type type, const resident_layout &layout) {
    return type == KERNEL_F32 ? kernel_for<float>(layout) : kernel_for<double>(layout);
}

cudaError_t largest_cluster(Kernel kernel, size_t shared_bytes, int *blocks) {
    int has_clusters = 0;
    cudaFuncAttributes built;
    KERNEL_TRY(device_attribute(cudaDevAttrClusterLaunch, &has_clusters));
    KERNEL_TRY(cudaFuncGetAttributes(&built, kernel));
    if (!has_clusters || built.ptxVersion < 90) return cudaErrorNotSupported;
    KERNEL_TRY(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    const cudaLaunchConfig_t config{LARGEST_CLUSTER, THREADS, shared_bytes, nullptr, nullptr, 0};
    KERNEL_TRY(cudaOccupancyMaxPotentialClusterSize(blocks, kernel, &config));
    *blocks = std::min(*blocks, LARGEST_CLUSTER);
    return *blocks > 0 ? cudaSuccess : cudaErrorLaunchOutOfResources;
}

} // namespace

cudaError_t resident_lay_out(sparse_rows a, int64_t entries, resident_layout *layout) {
    const Kernel kernel = kernel_for(a.entries.type, *layout);
    const int64_t rows = a.entries.rows, size = a.entries.type == KERNEL_F32 ? 4 : 8;
    size_t room = 0;
    int most = 0;
    KERNEL_TRY(shared_room(kernel, &room));
    KERNEL_TRY(reserve_shared(kernel, room));
    KERNEL_TRY(layout->in_cluster ? largest_cluster(kernel, room, &most)
                                  : cooperative_blocks(kernel, THREADS, room, INT32_MAX, &most));
    layout->blocks = std::min<int64_t>(most, ceil_div(rows * a.lanes, THREADS));
    while (layout->in_cluster && (layout->blocks & (layout->blocks - 1)))
        layout->blocks += layout->blocks < most && !(most & (most - 1)) ? 1 : -1;
    layout->rows_a_block = ceil_div(ceil_div(rows, layout->blocks), SLICE_ROWS) * SLICE_ROWS;
    layout->partial_bytes = 2 * sizeof(double2) * layout->blocks;

    // Shared memory is taken from L1, which the gathers need too.
    const size_t vectors =
                     __builtin_popcount(private_vectors(layout->method, layout->preconditioned)) +
                     layout->preconditioned,
                 wanted = layout->rows_a_block * (vectors * size + 4) +
                          3 * entries * (size + 4) / (2 * layout->blocks) + 4096;
    layout->shared_bytes = std::min(wanted, room * 7 / 8);
    return cudaSuccess;
}

cudaError_t resident_launch(resident_layout layout, solver_system system, solver_state state,
                            void *partials, cudaStream_t stream) {
    cudaLaunchAttribute attribute{};
    attribute.id =
        layout.in_cluster ? cudaLaunchAttributeClusterDimension : cudaLaunchAttributeCooperative;
    if (layout.in_cluster)
        attribute.val.clusterDim = {static_cast<unsigned>(layout.blocks), 1, 1};
    else
        attribute.val.cooperative = 1;
    const cudaLaunchConfig_t config{layout.blocks, THREADS,    layout.shared_bytes,
                                    stream,        &attribute, 1};
    return cudaLaunchKernelEx(&config, kernel_for(system.a.entries.type, layout), layout, system,
                              state, static_cast<double2 *>(partials));
}
