#include "kernels/measure/clock.cuh"
#include "kernels/measure/pause.h"

static __global__ void pause_for(int64_t nanoseconds) { spin(nanoseconds); }

cudaError_t pause_launch(double seconds, cudaStream_t stream) {
    pause_for<<<1, 1, 0, stream>>>(static_cast<int64_t>(1e9 * seconds));
    return cudaGetLastError();
}
