__global__ void add(int n, const float *a, const float *b, float *c) {
    const int first = blockIdx.x * blockDim.x * ITEMS + threadIdx.x;
    for (int k = 0, i = first; k < ITEMS; k++, i += blockDim.x)
        if (i < n) c[i] = a[i] + b[i];
}
