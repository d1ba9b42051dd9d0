#include <cub/device/device_reduce.cuh>

cudaError_t sum_with_cub(long n, const float *x, float *total, void *workspace, size_t bytes,
                         cudaStream_t stream) {
    return cub::DeviceReduce::Sum(workspace, bytes, x, total, n, stream);
}
