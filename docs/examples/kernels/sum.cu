// Each block adds up its share, and writes one total. A second launch adds up those.
__global__ void block_sums(long n, const float *x, float *totals) {
    __shared__ float of_warp[BLOCK / 32];
    float sum = 0;
    for (long i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += (long)gridDim.x * BLOCK)
        sum += x[i];
    for (int reach = 16; reach > 0; reach /= 2) sum += __shfl_down_sync(~0U, sum, reach);
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x > 0) return;
    for (int warp = 1; warp < BLOCK / 32; warp++) sum += of_warp[warp];
    totals[blockIdx.x] = sum;
}
