#include "tests/rigged/kernel.h"

static __device__ int64_t now() {
    int64_t nanoseconds = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
}

static __global__ void rig(int64_t n, const double *k, const double *a, double *y, double *total,
                           int64_t nanoseconds) {
    for (const int64_t until = now() + nanoseconds; now() < until;) continue;
    for (int64_t i = threadIdx.x; i < n; i += blockDim.x) {
        y[i] = k[i] * a[i];
        total[i] += a[i];
    }
}

cudaError_t rig_launch(int64_t n, const double *k, const double *a, double *y, double *total,
                       int64_t nanoseconds, cudaStream_t stream) {
    rig<<<1, 32, 0, stream>>>(n, k, a, y, total, nanoseconds);
    return cudaGetLastError();
}
