#include "kernels/spmv/popular.h"

#include "kernels/each.cuh"
#include "kernels/overlap.cuh"

namespace {

template <class T> cudaError_t gather(popular_columns popular, const T *x, cudaStream_t stream) {
    return launch_each(popular.count, stream, [=] __device__(int64_t i) {
        let_next_kernel_start();
        static_cast<T *>(popular.elements)[i] = x[popular.columns[i]];
    });
}

} // namespace

cudaError_t popular_count_launch(const int32_t *columns, int32_t nonzeros, int32_t *uses,
                                 int32_t width, int32_t least, int32_t *histogram,
                                 cudaStream_t stream) {
    KERNEL_TRY(cudaMemsetAsync(uses, 0, width * sizeof *uses, stream));
    KERNEL_TRY(cudaMemsetAsync(histogram, 0, (MOST_COUNTED + 1) * sizeof *histogram, stream));
    KERNEL_TRY(launch_each(nonzeros, stream,
                           [=] __device__(int64_t i) { atomicAdd(uses + columns[i], 1); }));
    return launch_each(width, stream, [=] __device__(int64_t column) {
        const int32_t count = min(uses[column], MOST_COUNTED);
        if (count > least) atomicAdd(histogram + count, 1);
    });
}

cudaError_t popular_recode_launch(const int32_t *columns, int32_t nonzeros, int32_t *uses,
                                  int32_t width, int32_t least, popular_columns popular,
                                  int32_t *counter, int32_t *recoded, cudaStream_t stream) {
    KERNEL_TRY(launch_each(width, stream, [=] __device__(int64_t column) {
        const int32_t place =
            min(uses[column], MOST_COUNTED) > least ? atomicAdd(counter, 1) : popular.room;
        if (place < popular.room) popular.columns[place] = column;
        uses[column] = place < popular.room ? ~place : column;
    }));
    return launch_each(nonzeros, stream,
                       [=] __device__(int64_t i) { recoded[i] = uses[columns[i]]; });
}

cudaError_t popular_gather_launch(popular_columns popular, kernel_type type, const void *x,
                                  cudaStream_t stream) {
    return for_real_type(type, [&](auto element) {
        return gather(popular, static_cast<const decltype(element) *>(x), stream);
    });
}
