// The roots are found as in Bell, Dalton and Olson's parallel MIS(2).
#include "kernels/precondition/aggregate.h"

#include "kernels/each.cuh"
#include "kernels/fit.cuh"

#include <cooperative_groups.h>

namespace {

constexpr int THREADS = 512;
constexpr double DOMINANCE = 5;

template <class T>
cudaError_t weigh(kernel_csr a, double damping, T *weights, T *largest, cudaStream_t stream) {
    return launch_each(a.rows, stream, [=] __device__(int64_t row) {
        T diagonal = 0, others = 0, most = 0;
#pragma unroll 4
        for (int i = a.row_starts[row]; i < a.row_starts[row + 1]; i++) {
            const T value = values_of<T>(a)[i];
            if (a.columns[i] == row)
                diagonal = value;
            else
                others += fabs(value), most = fmax(most, fabs(value));
        }
        weights[row] =
            diagonal == 0 ? 0
                          : copysign(static_cast<T>(damping) / (fabs(diagonal) + others), diagonal);
        largest[row] = fabs(diagonal) > DOMINANCE * others ? 0 : most;
    });
}

template <class T>
cudaError_t spread(kernel_csr a, const T *largest, T threshold, T damping, kernel_csr out,
                   cudaStream_t stream) {
    return launch_each(a.rows, stream, [=] __device__(int64_t row) {
        const int begin = a.row_starts[row], end = a.row_starts[row + 1];
        const T own = threshold * sqrt(largest[row]);
        T diagonal = 0, lumped = 0, strong = 0;
        for (int i = begin; i < end; i++) {
            const int column = a.columns[i];
            const T value = values_of<T>(a)[i], bar = own * sqrt(largest[column]);
            const bool is_strong = column != row && bar > 0 && fabs(value) >= bar;
            writable(out.columns)[i] = is_strong || column == row ? column : -1;
            if (column == row) diagonal = value;
            if (is_strong)
                strong += fabs(value);
            else
                lumped += value;
        }
        const T weight = strong == 0 ? 0 : copysign(damping / (fabs(lumped) + strong), diagonal);
        for (int i = begin; i < end; i++)
            values_of<T>(out)[i] =
                a.columns[i] == row ? 1 - weight * lumped : -weight * values_of<T>(a)[i];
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

cudaError_t weights_launch(kernel_csr a, double damping, void *weights, void *largest,
                           cudaStream_t stream) {
    return for_real_type(a.type, [&](auto element) {
        using T = decltype(element);
        return weigh(a, damping, static_cast<T *>(weights), static_cast<T *>(largest), stream);
    });
}

cudaError_t spreader_launch(kernel_csr a, const void *largest, double threshold, double damping,
                            kernel_csr spreader, cudaStream_t stream) {
    return for_real_type(a.type, [&](auto element) {
        using T = decltype(element);
        return spread<T>(a, static_cast<const T *>(largest), threshold, damping, spreader, stream);
    });
}

cudaError_t roots_launch(kernel_csr spreader, int32_t *roots, int32_t *scratch,
                         cudaStream_t stream) {
    int blocks = 0;
    KERNEL_TRY(
        cooperative_blocks(find_roots, THREADS, 0, ceil_div(spreader.rows, THREADS), &blocks));
    void *arguments[] = {&spreader, &roots, &scratch};
    return cudaLaunchCooperativeKernel(find_roots, blocks, THREADS, arguments, 0, stream);
}

cudaError_t members_launch(kernel_csr spreader, const int32_t *roots, int32_t *scratch,
                           kernel_csr members, cudaStream_t stream) {
    return for_real_type(spreader.type, [&](auto element) {
        return join(element, spreader, roots, scratch, members, stream);
    });
}
