#include "kernels/spmv/rows.h"

#include "kernels/sparse/rows.cuh"
#include "kernels/spmv/vectors.cuh"

namespace {

template <class V> __global__ void multiply_rows(sparse_rows a, V vectors) {
    vectors.prefetch();
    const unsigned at_once = blockDim.x >> (__ffs(a.lanes) - 1), first = vectors.part() * at_once,
                   end = min(first + at_once, static_cast<unsigned>(a.entries.rows));
    for_products<typename V::Real, typename V::Sum>(
        a, {first, end, at_once}, vectors,
        [&](unsigned row, typename V::Sum sum) { vectors.write(row, sum); });
}

} // namespace

cudaError_t spmv_rows_launch(sparse_rows a, spmv_vectors vectors, cudaStream_t stream) {
    constexpr int THREADS = 256;
    return for_vectors(a.entries.type, vectors, [&](auto v) {
        const int64_t parts = ceil_div(int64_t{a.entries.rows} * a.lanes, THREADS);
        multiply_rows<<<parts * v.bundles, THREADS, 0, stream>>>(a, v);
        return cudaGetLastError();
    });
}
