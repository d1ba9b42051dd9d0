// Every thread reads the same weight at the same time, which is what constant memory is for.
__constant__ float weights[SIDE][SIDE];

__global__ void convolve(int h, int w, const float *image, float *out) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x,
              top = (blockIdx.y * blockDim.y + threadIdx.y) * ROWS;
    for (int y = top; y < top + ROWS && y < h && x < w; y++) {
        float sum = 0;
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++)
                sum += weights[i][j] * image[(y + i) * (w + SIDE - 1) + x + j];
        out[y * w + x] = sum;
    }
}
