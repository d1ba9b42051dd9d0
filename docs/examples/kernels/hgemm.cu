#include <mma.h>

using namespace nvcuda::wmma;

// C = A B, row-major. A warp holds TILES x TILES fragments of 16 x 16.
__global__ void hgemm(int n, int k, const __half *a, const __half *b, float *c) {
    const long top = (blockIdx.y * blockDim.y + threadIdx.y) * 16 * TILES,
               left = blockIdx.x * 16 * TILES;
    fragment<matrix_a, 16, 16, 16, __half, row_major> rows[TILES];
    fragment<matrix_b, 16, 16, 16, __half, row_major> columns[TILES];
    fragment<accumulator, 16, 16, 16, float> sums[TILES][TILES];
    for (int i = 0; i < TILES; i++)
        for (int j = 0; j < TILES; j++) fill_fragment(sums[i][j], 0);
    for (long p = 0; p < k; p += 16) {
        for (int i = 0; i < TILES; i++) {
            load_matrix_sync(rows[i], a + (top + 16 * i) * k + p, k);
            load_matrix_sync(columns[i], b + p * n + left + 16 * i, n);
        }
        for (int i = 0; i < TILES; i++)
            for (int j = 0; j < TILES; j++) mma_sync(sums[i][j], rows[i], columns[j], sums[i][j]);
    }
    for (int i = 0; i < TILES; i++)
        for (int j = 0; j < TILES; j++)
            store_matrix_sync(c + (top + 16 * i) * n + left + 16 * j, sums[i][j], n, mem_row_major);
}
