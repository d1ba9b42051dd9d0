#include "kernels/measure/clock.cuh"
#include "tests/rigged/kernel.h"

static __global__ void rig(int64_t n, const double *k, const double *a, double *y, double *total,
                           int64_t nanoseconds) {
    const int64_t until = nanoseconds_now() + nanoseconds;
    for (int64_t i = threadIdx.x; i < n; i += blockDim.x) {
        y[i] = k[i] * a[i];
        total[i] += a[i];
    }
    spin(until - nanoseconds_now());
}

cudaError_t rig_launch(int64_t n, const double *k, const double *a, double *y, double *total,
                       int64_t nanoseconds, cudaStream_t stream) {
    rig<<<1, 32, 0, stream>>>(n, k, a, y, total, nanoseconds);
    return cudaGetLastError();
}
