// A block for each member of the batch. The size and the type are macros, so the loops unroll.
__global__ void small_gemm(const dtype *a, const dtype *b, dtype *c) {
    __shared__ dtype left[n * n], right[n * n];
    const long start = (long)blockIdx.x * n * n;
    for (int i = threadIdx.x; i < n * n; i += THREADS)
        left[i] = a[start + i], right[i] = b[start + i];
    __syncthreads();
    for (int i = threadIdx.x; i < n * n; i += THREADS) {
        dtype sum = 0;
        for (int p = 0; p < n; p++) sum += left[i / n * n + p] * right[p * n + i % n];
        c[start + i] = sum;
    }
}
