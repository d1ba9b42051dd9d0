// Half a red-black Gauss-Seidel sweep: the points of one colour become the mean of their
// neighbours.
__global__ void relax(int n, int colour, double *u) {
    const int y = 1 + blockIdx.y * blockDim.y + threadIdx.y;
    const int x = 1 + 2 * (blockIdx.x * blockDim.x + threadIdx.x) + (y + 1 + colour) % 2;
    double *at = u + (long)y * (n + 2) + x;
    if (x <= n && y <= n) *at = (at[-1] + at[1] + at[-(n + 2)] + at[n + 2]) / 4;
}
