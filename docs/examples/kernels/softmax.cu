#include <math.h>

// LANES threads share a row, and compute in float whatever T is.
template <class T, int LANES> __global__ void softmax(int rows, int columns, const T *x, T *y) {
    const int own = (blockIdx.x * blockDim.x + threadIdx.x) / LANES, lane = threadIdx.x % LANES;
    const long start = (long)min(own, rows - 1) * columns;
    float largest = -INFINITY, sum = 0;
    for (int i = lane; i < columns; i += LANES) largest = fmaxf(largest, (float)x[start + i]);
    for (int reach = LANES / 2; reach > 0; reach /= 2)
        largest = fmaxf(largest, __shfl_xor_sync(~0U, largest, reach));
    for (int i = lane; i < columns; i += LANES) sum += expf((float)x[start + i] - largest);
    for (int reach = LANES / 2; reach > 0; reach /= 2) sum += __shfl_xor_sync(~0U, sum, reach);
    for (int i = lane; i < columns && own < rows; i += LANES)
        y[start + i] = (T)(expf((float)x[start + i] - largest) / sum);
}
