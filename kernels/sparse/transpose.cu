// A stable sort of the entries by column.
#define NDEBUG // or the assertions in CUB could abort the program

#include "kernels/sparse/transpose.h"

#include "kernels/each.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace {

// Each entry's row and place travel with its column. The sorted columns come after both arrays.
size_t array_bytes(int32_t nonzeros) {
    return ceil_div(nonzeros * (2 * sizeof(int2) + sizeof(unsigned)), 256) * 256;
}

cudaError_t sort(void *workspace, size_t &bytes, const int32_t *columns, unsigned *sorted_columns,
                 int2 *origins, int32_t nonzeros, int32_t width, cudaStream_t stream) {
    return cub::DeviceRadixSort::SortPairs(
        workspace, bytes, reinterpret_cast<const unsigned *>(columns), sorted_columns, origins,
        origins + nonzeros, nonzeros, 0, 32 - __builtin_clz(width | 1), stream);
}

template <class T>
cudaError_t transpose(T, kernel_csr from, int32_t nonzeros, kernel_csr to, void *workspace,
                      cudaStream_t stream) {
    int2 *origins = static_cast<int2 *>(workspace), *sorted = origins + nonzeros;
    auto *columns = reinterpret_cast<unsigned *>(sorted + nonzeros);
    size_t bytes = 0;
    KERNEL_TRY(sort(nullptr, bytes, from.columns, columns, origins, nonzeros, to.rows, stream));
    KERNEL_TRY(launch_each(from.rows, stream, [=] __device__(int64_t row) {
        for (int i = from.row_starts[row]; i < from.row_starts[row + 1]; i++)
            origins[i] = {static_cast<int>(row), i};
    }));
    KERNEL_TRY(sort(static_cast<char *>(workspace) + array_bytes(nonzeros), bytes, from.columns,
                    columns, origins, nonzeros, to.rows, stream));
    return launch_each(int64_t{nonzeros} + 1, stream, [=] __device__(int64_t i) {
        const int row = i < nonzeros ? columns[i] : to.rows;
        for (int begun = i ? columns[i - 1] + 1 : 0; begun <= row; begun++)
            writable(to.row_starts)[begun] = i;
        if (i == nonzeros) return;
        writable(to.columns)[i] = sorted[i].x;
        values_of<T>(to)[i] = values_of<T>(from)[sorted[i].y];
    });
}

} // namespace

cudaError_t transpose_bytes(int32_t nonzeros, int32_t columns, size_t *bytes) {
    KERNEL_TRY(sort(nullptr, *bytes, nullptr, nullptr, nullptr, nonzeros, columns, nullptr));
    *bytes += array_bytes(nonzeros);
    return cudaSuccess;
}

cudaError_t transpose_launch(kernel_csr from, int32_t nonzeros, kernel_csr to, void *workspace,
                             cudaStream_t stream) {
    return for_real_type(from.type, [&](auto element) {
        return transpose(element, from, nonzeros, to, workspace, stream);
    });
}
