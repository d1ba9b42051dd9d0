#include "kernels/spmv/clusters.h"

#include "kernels/each.cuh"

#include <utility>

namespace {

// A label is a row's number times the first, and the second undoes that.
constexpr uint32_t SCRAMBLE = 0x9E3779B1, UNSCRAMBLE = 0x0E8B2F51;
static_assert(SCRAMBLE * UNSCRAMBLE == 1);

// So that one long row does not hold up the rest.
constexpr int MOST_NEIGHBOURS = 64;

// With no `from`, each row has its own label.
cudaError_t spread_labels(kernel_csr a, const uint32_t *from, uint32_t *to, cudaStream_t stream) {
    return launch_each(a.rows, stream, [=] __device__(int64_t row) {
        const auto label_of = [&](uint32_t own) { return from ? from[own] : own * SCRAMBLE; };
        const int first = a.row_starts[row],
                  count = min(a.row_starts[row + 1] - first, MOST_NEIGHBOURS);
        uint32_t least = label_of(row);
#pragma unroll 4
        for (int i = 0; i < count; i++) least = min(least, label_of(a.columns[first + i]));
        to[row] = least;
    });
}

} // namespace

cudaError_t clusters_launch(kernel_csr a, row_clusters c, cudaStream_t stream) {
    for (int round = 0; round < c.radius; round++) {
        KERNEL_TRY(spread_labels(a, round ? c.labels : nullptr, c.spare, stream));
        std::swap(c.labels, c.spare);
    }
    // A counting sort. The order within a cluster is left to chance, and changes no sum.
    KERNEL_TRY(cudaMemsetAsync(c.starts, 0, (a.rows + size_t{1}) * sizeof *c.starts, stream));
    KERNEL_TRY(launch_each(a.rows, stream, [=] __device__(int64_t row) {
        c.spare[row] = atomicAdd(c.starts + c.labels[row] * UNSCRAMBLE, 1);
    }));
    KERNEL_TRY(scan_launch(c.starts, a.rows, c.scan, stream));
    return launch_each(a.rows, stream, [=] __device__(int64_t row) {
        c.order[c.starts[c.labels[row] * UNSCRAMBLE] + c.spare[row]] = row;
    });
}
