#include "kernels/measure/compare.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace {

constexpr int BLOCKS = 1024, THREADS = 256;

__device__ double gap(double got, double want) { return got == want ? 0 : fabs(got - want); }

__device__ double relative(double distance, double size, double floor) {
    if (distance == 0) return 0;
    const double ratio = (distance / 2) / (size / 2 + floor / 2);
    return ratio > 0 && isfinite(size) ? ratio : INFINITY;
}

__device__ double error_of(double got, double want, double floor) {
    return relative(gap(got, want), fabs(want), floor);
}

__device__ double error_of(double2 got, double2 want, double floor) {
    return relative(hypot(gap(got.x, want.x), gap(got.y, want.y)), hypot(want.x, want.y), floor);
}

__device__ double error_of(uint8_t got, uint8_t want, double) { return got == want ? 0 : INFINITY; }

template <class T> __device__ T widened(T element) { return element; }
__device__ double widened(float element) { return element; }
__device__ double widened(__half element) { return __half2float(element); }
__device__ double widened(__nv_bfloat16 element) { return __bfloat162float(element); }
__device__ double2 widened(float2 element) { return {element.x, element.y}; }

template <class T>
__global__ void compare(const T *got, const T *want, size_t count, double floor, double *largest) {
    double worst = 0;
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < count; i += BLOCKS * THREADS)
        worst = fmax(worst, error_of(widened(got[i]), widened(want[i]), floor));
    for (int step = 16; step > 0; step /= 2) worst = fmax(worst, __shfl_xor_sync(~0U, worst, step));
    // Doubles from zero up are in the order of their bits.
    if (threadIdx.x % 32 == 0 && worst > 0)
        atomicMax(reinterpret_cast<long long *>(largest), __double_as_longlong(worst));
}

template <class T>
cudaError_t launch(const void *got, const void *want, size_t bytes, double floor, double *largest,
                   cudaStream_t stream) {
    compare<<<BLOCKS, THREADS, 0, stream>>>(static_cast<const T *>(got),
                                            static_cast<const T *>(want), bytes / sizeof(T), floor,
                                            largest);
    return cudaGetLastError();
}

} // namespace

cudaError_t compare_launch(compared_type type, const void *got, const void *want, size_t bytes,
                           double floor, double *largest, cudaStream_t stream) {
    static constexpr decltype(&launch<float>) by_type[] = {
        launch<uint8_t>, launch<__half>, launch<__nv_bfloat16>, launch<float>,
        launch<double>,  launch<float2>, launch<double2>};
    return by_type[type](got, want, bytes, floor, largest, stream);
}
