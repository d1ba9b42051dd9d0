__global__ void plain(int m, int n, const float *a, float *b) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x,
              row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < m && column < n) b[(long)column * m + row] = a[(long)row * n + column];
}

// A tile passes through shared memory, so that both the reads and the writes are coalesced.
template <int TILE, int PAD> __global__ void tiled(int m, int n, const float *a, float *b) {
    __shared__ float tile[TILE][TILE + PAD];
    const int left = blockIdx.x * TILE, top = blockIdx.y * TILE, x = threadIdx.x;
    for (int y = threadIdx.y; y < TILE; y += blockDim.y)
        if (top + y < m && left + x < n) tile[y][x] = a[(long)(top + y) * n + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < TILE; y += blockDim.y)
        if (left + y < n && top + x < m) b[(long)(left + y) * m + top + x] = tile[x][y];
}
