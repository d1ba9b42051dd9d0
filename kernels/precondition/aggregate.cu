// The roots are found as in Bell, Dalton and Olson's parallel MIS(2).
#include "kernels/precondition/aggregate.h"

#include "kernels/each.cuh"
#include "kernels/occupancy.cuh"

#include <cooperative_groups.h>

namespace {

constexpr int THREADS = 512;
constexpr double DOMINANCE = 5;

// A thread's share of a row, which is empty past the last. Whole warps are launched, for the sums.
struct Share {
    int64_t row;
    int begin, end, lanes;
    bool leads;

    __device__ Share(const sparse_rows &a, int64_t thread) : lanes(a.lanes) {
        row = thread >> (__ffs(lanes) - 1);
        const bool inside = row < a.entries.rows;
        const int lane = thread & (lanes - 1);
        begin = inside ? a.entries.row_starts[row] + lane : 0;
        end = inside ? a.entries.row_starts[row + 1] : 0;
        leads = inside && lane == 0;
    }

    template <class T> __device__ T sum(T value) const {
        for (int step = lanes / 2; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
        return value;
    }
};

int64_t threads_for(const sparse_rows &a) {
    return ceil_div(static_cast<int64_t>(a.entries.rows) * a.lanes, 32) * 32;
}

template <class T>
cudaError_t weigh(sparse_rows rows, double damping, T *weights, T *reaches, cudaStream_t stream) {
    return launch_each(threads_for(rows), stream, [=] __device__(int64_t thread) {
        const kernel_csr &a = rows.entries;
        const Share own(rows, thread);
        T diagonal = 0, others = 0, most = 0;
#pragma unroll 4
        for (int i = own.begin; i < own.end; i += own.lanes) {
            const T value = values_of<T>(a)[i];
            if (a.columns[i] == own.row)
                diagonal = value;
            else
                others += fabs(value), most = fmax(most, fabs(value));
        }
        diagonal = own.sum(diagonal), others = own.sum(others);
        for (int step = own.lanes / 2; step > 0; step /= 2)
            most = fmax(most, __shfl_xor_sync(~0U, most, step));
        if (!own.leads) return;
        weights[own.row] =
            diagonal == 0 ? 0
                          : copysign(static_cast<T>(damping) / (fabs(diagonal) + others), diagonal);
        reaches[own.row] = fabs(diagonal) > DOMINANCE * others ? 0 : sqrt(most);
    });
}

template <class T>
cudaError_t spread(sparse_rows rows, const T *reaches, T threshold, T damping, kernel_csr out,
                   cudaStream_t stream) {
    return launch_each(threads_for(rows), stream, [=] __device__(int64_t thread) {
        const kernel_csr &a = rows.entries;
        const Share own(rows, thread);
        T diagonal = 0, lumped = 0, strong = 0;
        for (int i = own.begin; i < own.end; i += own.lanes) {
            const int column = a.columns[i];
            const T value = values_of<T>(a)[i],
                    bar = threshold * (reaches[own.row] * reaches[column]);
            const bool is_strong = column != own.row && bar > 0 && fabs(value) >= bar;
            writable(out.columns)[i] = is_strong || column == own.row ? column : -1;
            if (column == own.row) diagonal = value;
            if (is_strong)
                strong += fabs(value);
            else
                lumped += value;
        }
        diagonal = own.sum(diagonal), lumped = own.sum(lumped), strong = own.sum(strong);
        const T weight = strong == 0 ? 0 : copysign(damping / (fabs(lumped) + strong), diagonal);
        for (int i = own.begin; i < own.end; i += own.lanes)
            values_of<T>(out)[i] =
                a.columns[i] == own.row ? 1 - weight * lumped : -weight * values_of<T>(a)[i];
    });
}

// A row that is undecided has a rank of its own, between these two.
constexpr unsigned OUT = 0, ROOT = ~0U;

// One to one on 31 bits.
__device__ inline unsigned rank_of(unsigned row) {
    constexpr unsigned MASK = INT32_MAX;
    row = row * 0x2C1B3C6DU & MASK;
    row = (row ^ row >> 15) * 0x297A2D39U & MASK;
    return (row ^ row >> 14) + 1;
}

__device__ inline unsigned highest_around(const kernel_csr &graph, int row,
                                          const unsigned *of_row) {
    unsigned highest = of_row[row];
#pragma unroll 4
    for (int i = graph.row_starts[row]; i < graph.row_starts[row + 1]; i++) {
        const int column = graph.columns[i];
        highest = max(highest, column < 0 ? OUT : of_row[column]);
    }
    return highest;
}

// In each round a row becomes a root if none within two steps outranks it, and is out if one is a
// root.
__global__ void __launch_bounds__(THREADS)
    find_roots(kernel_csr graph, int32_t *roots, unsigned *ranks) {
    const auto grid = cooperative_groups::this_grid();
    const int64_t first = grid.thread_rank(), stride = grid.size();
    unsigned *near = ranks + graph.rows, *undecided = near + graph.rows;
    for (int64_t row = first; row < graph.rows; row += stride) {
        bool is_linked = false;
        for (int i = graph.row_starts[row]; i < graph.row_starts[row + 1]; i++)
            is_linked |= graph.columns[i] >= 0 && graph.columns[i] != row;
        ranks[row] = is_linked ? rank_of(row) : OUT;
        near[row] = OUT;
    }
    if (first == 0) *undecided = 0;
    grid.sync();
    for (unsigned round = 0; *static_cast<volatile unsigned *>(undecided) >= round; round++) {
        for (int64_t row = first; row < graph.rows; row += stride)
            if (near[row] != ROOT) near[row] = highest_around(graph, row, ranks);
        grid.sync();
        bool waits = false;
        for (int64_t row = first; row < graph.rows; row += stride) {
            const unsigned rank = ranks[row];
            if (rank == OUT || rank == ROOT) continue;
            const unsigned highest = highest_around(graph, row, near);
            if (highest == rank || highest == ROOT)
                ranks[row] = highest == rank ? ROOT : OUT;
            else
                waits = true;
        }
        if (__syncthreads_or(waits) && threadIdx.x == 0) atomicMax(undecided, round + 1);
        grid.sync();
    }
    for (int64_t row = first; row < graph.rows; row += stride) roots[row] = ranks[row] == ROOT;
}

template <class T, class Known>
__device__ inline int strongest_aggregate(const kernel_csr &graph, int row, Known aggregate_of) {
    int chosen = aggregate_of(row);
    if (chosen >= 0) return chosen;
    T strongest = -1;
    for (int i = graph.row_starts[row]; i < graph.row_starts[row + 1]; i++) {
        const int offered = graph.columns[i] < 0 ? -1 : aggregate_of(graph.columns[i]);
        if (offered >= 0 && fabs(values_of<T>(graph)[i]) > strongest)
            chosen = offered, strongest = fabs(values_of<T>(graph)[i]);
    }
    return chosen;
}

template <class T>
cudaError_t join(T, kernel_csr graph, const int32_t *roots, int32_t *beside_root,
                 kernel_csr members, cudaStream_t stream) {
    KERNEL_TRY(launch_each(graph.rows, stream, [=] __device__(int64_t row) {
        beside_root[row] = strongest_aggregate<T>(
            graph, row, [=](int i) { return roots[i + 1] > roots[i] ? roots[i] : -1; });
    }));
    return launch_each(int64_t{graph.rows} + 1, stream, [=] __device__(int64_t row) {
        writable(members.row_starts)[row] = row;
        if (row == graph.rows) return;
        writable(members.columns)[row] =
            strongest_aggregate<T>(graph, row, [=](int i) { return beside_root[i]; });
        values_of<T>(members)[row] = 1;
    });
}

} // namespace

cudaError_t weights_launch(sparse_rows a, double damping, void *weights, void *reaches,
                           cudaStream_t stream) {
    return for_real_type(a.entries.type, [&](auto element) {
        using T = decltype(element);
        return weigh(a, damping, static_cast<T *>(weights), static_cast<T *>(reaches), stream);
    });
}

cudaError_t spreader_launch(sparse_rows a, const void *reaches, double threshold, double damping,
                            kernel_csr spreader, cudaStream_t stream) {
    return for_real_type(a.entries.type, [&](auto element) {
        using T = decltype(element);
        return spread<T>(a, static_cast<const T *>(reaches), threshold, damping, spreader, stream);
    });
}

cudaError_t roots_launch(kernel_csr spreader, int32_t *roots, int32_t *scratch,
                         cudaStream_t stream) {
    int blocks = 0;
    KERNEL_TRY(
        cooperative_blocks(find_roots, THREADS, 0, ceil_div(spreader.rows, THREADS), &blocks));
    void *arguments[] = {&spreader, &roots, &scratch};
    return cudaLaunchCooperativeKernel((const void *)find_roots, blocks, THREADS, arguments, 0,
                                       stream);
}

cudaError_t members_launch(kernel_csr spreader, const int32_t *roots, int32_t *scratch,
                           kernel_csr members, cudaStream_t stream) {
    return for_real_type(spreader.type, [&](auto element) {
        return join(element, spreader, roots, scratch, members, stream);
    });
}
