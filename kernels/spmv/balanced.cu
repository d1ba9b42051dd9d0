// A team of threads puts its tile's products in shared memory, and then adds up each row's run of
// them.
#include "kernels/spmv/balanced.h"

#include "kernels/each.cuh"
#include "kernels/occupancy.cuh"
#include "kernels/overlap.cuh"
#include "kernels/spmv/vectors.cuh"

namespace {

constexpr int THREAD_ENTRIES = 4;

// A longer run would hold up the other rows of its warp, so the whole warp adds it.
constexpr int MOST_PRODUCTS_A_LANE = 24;

// A block that holds the popular elements has this many threads, in several teams.
constexpr int SHARING_THREADS = 1024;

// Gaps keep rows of one length from all starting in one bank.
__host__ __device__ constexpr int spread(int product) { return product + product / 16; }

// The threads that work on one tile. They have a barrier of their own; barrier 0 is the block's.
struct Team {
    unsigned index, size, thread;

    __device__ void sync() const {
        asm volatile("bar.sync %0, %1;" ::"r"(index + 1), "r"(size) : "memory");
    }
};

template <class Sum>
__device__ inline Sum sum_of_run(const Sum *products, int first, int end, int lanes) {
    Sum sum = 0;
#pragma unroll 4
    for (int i = first + (threadIdx.x & (lanes - 1)); i < end; i += lanes)
        sum += products[spread(i)];
    return sum_over(lanes, sum);
}

template <class V>
__device__ inline typename V::Sum &partial_sum(const tiled_matrix &a, const V &vectors, size_t tile,
                                               bool ends) {
    return static_cast<typename V::Sum *>(
        a.partial_sums)[2 * (tile * vectors.bundles + vectors.bundle()) + ends];
}

// Past the tile's end, the products are of x's first element, and no row reads them.
template <class T, class Sum, class Element>
__device__ inline void multiply_entries(const kernel_csr &a, unsigned first, unsigned count,
                                        Team team, Element element, Sum *products) {
    int columns[THREAD_ENTRIES];
    T values[THREAD_ENTRIES];
#pragma unroll
    for (int j = 0; j < THREAD_ENTRIES; j++) {
        const unsigned i = team.thread + j * team.size;
        columns[j] = i < count ? __ldg(a.columns + first + i) : 0;
        values[j] = i < count ? __ldg(values_of<T>(a) + first + i) : 0;
    }
    Sum factors[THREAD_ENTRIES];
#pragma unroll
    for (int j = 0; j < THREAD_ENTRIES; j++) factors[j] = element(columns[j]);
#pragma unroll
    for (int j = 0; j < THREAD_ENTRIES; j++)
        products[spread(team.thread + j * team.size)] = values[j] * factors[j];
}

// `sync` is the team's barrier.
template <class V, class Element, class Sync>
__device__ inline void multiply_tile(const tiled_matrix &a, const V &vectors, unsigned tile,
                                     Team team, Element element, Sync sync,
                                     typename V::Sum *products) {
    using Sum = typename V::Sum;
    const tile_start from = a.starts[tile], to = a.starts[tile + 1];

    // The rows that end here, and the next, which may begin here. Each gets as many lanes as fit.
    const unsigned rows = min(to.row + 1, a.csr.rows) - from.row,
                   shift = min(max(__clz(rows - 1) - __clz(team.size - 1), 0), 5);
    const int lanes = 1 << shift;
    const auto entries_of = [&](unsigned own) {
        const int32_t *starts = a.csr.row_starts + from.row + own;
        return own < rows ? make_int2(__ldg(starts), __ldg(starts + 1)) : make_int2(0, 0);
    };
    int2 entries = entries_of(team.thread >> shift);
    multiply_entries<typename V::Real>(a.csr, from.entry, to.entry - from.entry, team, element,
                                       products);
    sync();

    for (unsigned own = team.thread >> shift; __any_sync(~0U, own < rows);) {
        const unsigned row = from.row + own, next_own = own + (team.size >> shift);
        const int2 next_entries = entries_of(next_own);
        const bool ends = row != to.row, leads = own < rows && (threadIdx.x & (lanes - 1)) == 0;
        const int first = max(entries.x, from.entry) - from.entry,
                  end = min(entries.y, to.entry) - from.entry;
        const bool needs_warp = end - first > MOST_PRODUCTS_A_LANE * lanes;
        Sum sum = sum_of_run(products, first, needs_warp ? 0 : end, lanes);
        for (unsigned left = __ballot_sync(~0U, leads && needs_warp); left; left &= left - 1) {
            const int leader = __ffs(left) - 1;
            const Sum long_sum = sum_of_run(products, __shfl_sync(~0U, first, leader),
                                            __shfl_sync(~0U, end, leader), 32);
            if (threadIdx.x % 32 == leader) sum = long_sum;
        }
        if (leads && ends && entries.x >= from.entry)
            vectors.write(row, sum);
        else if (leads)
            partial_sum(a, vectors, tile, ends) = sum;
        own = next_own, entries = next_entries;
    }
}

// A block for each tile.
template <class V> __global__ void multiply_tiles(tiled_matrix a, V vectors) {
    extern __shared__ int4 memory[];
    vectors.prefetch();
    let_next_kernel_start();
    multiply_tile(
        a, vectors, vectors.part(), {0, blockDim.x, threadIdx.x}, vectors, [] { __syncthreads(); },
        reinterpret_cast<typename V::Sum *>(memory));
}

// A block for each multiprocessor, which keeps the popular elements of x in shared memory. What
// limits a scattered product is how many lines L1 can look up, and these need no look-up.
template <class T>
__global__ void __launch_bounds__(SHARING_THREADS)
    multiply_tiles_sharing(tiled_matrix a, Vectors<T, 1> vectors) {
    using Sum = Bundle<T, 1>;
    extern __shared__ int4 memory[];
    const unsigned size = a.threads, teams = SHARING_THREADS / size;
    const Team team{threadIdx.x / size, size, threadIdx.x % size};
    Sum *popular = reinterpret_cast<Sum *>(memory),
        *products = popular + a.popular_count + team.index * spread(THREAD_ENTRIES * size);
    let_next_kernel_start();
    await_kernel_before();
#pragma unroll 8
    for (int i = threadIdx.x; i < a.popular_count; i += SHARING_THREADS)
        popular[i] = static_cast<const T *>(a.popular)[i];
    __syncthreads();

    const auto element = [&](int column) {
        return column < 0 ? popular[~column] : vectors(column);
    };
    for (unsigned tile = blockIdx.x * teams + team.index; tile < a.tiles;
         tile += gridDim.x * teams) {
        multiply_tile(
            a, vectors, tile, team, element, [&] { team.sync(); }, products);
        team.sync();
    }
}

// A warp for each row.
template <class V> __global__ void join_split_rows(tiled_matrix a, V vectors) {
    const unsigned index = vectors.part() * (blockDim.x / 32) + threadIdx.x / 32,
                   lane = threadIdx.x % 32;
    if (index >= a.split_count) return;
    const split_row split = a.splits[index];
    await_kernel_before();
    typename V::Sum sum = 0;
    for (int tile = split.first_tile + lane; tile <= split.last_tile; tile += 32)
        sum += partial_sum(a, vectors, tile, tile == split.last_tile);
    sum = sum_over(32, sum);
    if (lane == 0) vectors.write(split.row, sum);
}

template <class T> size_t sharing_bytes(const tiled_matrix &a) {
    return (a.popular_count + spread(THREAD_ENTRIES * SHARING_THREADS)) * sizeof(T);
}

template <class V> cudaError_t launch_tiles(const tiled_matrix &a, V vectors, cudaStream_t stream) {
    using T = typename V::Real;
    if constexpr (V::WIDTH == 1)
        if (a.popular)
            return launch_overlapping(a.overlaps, multiply_tiles_sharing<T>, a.sharing_blocks,
                                      SHARING_THREADS, sharing_bytes<T>(a), stream, a, vectors);
    const size_t bytes = spread(THREAD_ENTRIES * a.threads) * sizeof(typename V::Sum);
    multiply_tiles<<<a.tiles * vectors.bundles, a.threads, bytes, stream>>>(a, vectors);
    return cudaGetLastError();
}

} // namespace

cudaError_t tiles_lay_out(tiled_matrix *a) {
    const int room = a->threads * THREAD_ENTRIES;
    a->longest_whole = room / 8;
    a->share = room - a->longest_whole;
    a->tiles = ceil_div(int64_t{a->csr.rows} + a->nonzeros, a->share);
    cudaFuncAttributes attributes;
    KERNEL_TRY(cudaFuncGetAttributes(&attributes, join_split_rows<Vectors<float, 1>>));
    a->overlaps = attributes.ptxVersion >= 90;
    if (!a->popular) return cudaSuccess;
    return for_real_type(a->csr.type, [&](auto element) {
        using T = decltype(element);
        KERNEL_TRY(reserve_shared(multiply_tiles_sharing<T>, sharing_bytes<T>(*a)));
        return resident_blocks(multiply_tiles_sharing<T>, SHARING_THREADS, sharing_bytes<T>(*a),
                               &a->sharing_blocks);
    });
}

cudaError_t tiles_cut_launch(tiled_matrix a, int32_t *split_count, cudaStream_t stream) {
    return launch_each(a.tiles + 1, stream, [=] __device__(int64_t tile) {
        const int32_t *starts = a.csr.row_starts;
        const int64_t cut = min(tile * a.share, int64_t{a.csr.rows} + a.nonzeros);
        int row = 0; // becomes the first whose mark is not before the cut
        for (int end = a.csr.rows; row < end;) {
            const int middle = row + (end - row) / 2;
            if (int64_t{starts[middle + 1]} + middle < cut)
                row = middle + 1;
            else
                end = middle;
        }
        const bool is_long = row < a.csr.rows && starts[row + 1] - starts[row] > a.longest_whole;
        a.starts[tile] = {row, is_long ? static_cast<int32_t>(cut - row) : starts[row]};
        if (!is_long) return;
        const int32_t first = (int64_t{starts[row]} + row) / a.share,
                      last = (int64_t{starts[row + 1]} + row) / a.share;
        if (first < tile && last == tile) a.splits[atomicAdd(split_count, 1)] = {row, first, last};
    });
}

cudaError_t spmv_balanced_launch(tiled_matrix a, spmv_vectors vectors, cudaStream_t stream) {
    return for_vectors(a.csr.type, vectors, [&](auto v) {
        constexpr int WARPS = 8;
        KERNEL_TRY(launch_tiles(a, v, stream));
        if (a.split_count == 0) return cudaSuccess;
        return launch_overlapping(a.overlaps, join_split_rows<decltype(v)>,
                                  ceil_div(a.split_count, WARPS) * v.bundles, 32 * WARPS, 0, stream,
                                  a, v);
    });
}
