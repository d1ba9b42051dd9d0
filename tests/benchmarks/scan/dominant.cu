#include "tests/benchmarks/scan/dominant.h"

constexpr int THREADS = 256;

// A thread for each row. How far the large entries are from the diagonal varies with the member.
template <class T> static __global__ void plant(T *reals, int64_t rows, int n, int parts) {
    const int64_t row = int64_t{blockIdx.x} * THREADS + threadIdx.x;
    if (row >= rows) return;
    const int64_t column = (row + 1 + row / n % max(n - 1, 1)) % n;
    reals[(row * n + column) * parts] = 3 * sqrtf(n);
}

cudaError_t dominant_launch(void *matrices, int64_t batch, int n, bool single, bool is_complex,
                            cudaStream_t stream) {
    const int64_t rows = batch * n;
    const int blocks = (rows + THREADS - 1) / THREADS, parts = is_complex ? 2 : 1;
    if (single)
        plant<<<blocks, THREADS, 0, stream>>>(static_cast<float *>(matrices), rows, n, parts);
    else
        plant<<<blocks, THREADS, 0, stream>>>(static_cast<double *>(matrices), rows, n, parts);
    return cudaGetLastError();
}
