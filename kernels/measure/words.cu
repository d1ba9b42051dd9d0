#include "kernels/measure/words.h"

namespace {

constexpr int BLOCKS = 1024, THREADS = 256;

template <class Visit> __device__ void for_indices(size_t count, Visit visit) {
#pragma unroll 4
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < count; i += BLOCKS * THREADS) visit(i);
}

__device__ uint64_t scramble(uint64_t z) {
    z = (z ^ z >> 32) * 0xD6E8FEB86659FD93U;
    z = (z ^ z >> 32) * 0xD6E8FEB86659FD93U;
    return z ^ z >> 32;
}

__global__ void hash_words(const uint8_t *bytes, size_t count, uint64_t salt,
                           unsigned long long *out) {
    unsigned long long sum = 0;
    for_indices((count + 3) / 4, [&](size_t i) {
        uint32_t word = 0;
        if (4 * i + 4 <= count && reinterpret_cast<uintptr_t>(bytes) % 4 == 0)
            word = reinterpret_cast<const uint32_t *>(bytes)[i];
        else
            for (size_t at = 4 * i; at < count && at < 4 * i + 4; at++)
                word = word << 8 | bytes[at];
        sum += scramble((i + 1 + (salt << 48)) * 0x9E3779B97F4A7C15U + word);
    });
    for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
    if (threadIdx.x % 32 == 0 && sum != 0) atomicAdd(out, sum);
}

template <class T> __global__ void write_noise(T *values, size_t count) {
    for_indices(count,
                [&](size_t i) { values[i] = static_cast<int64_t>(scramble(i + 1)) * 0x1p-63; });
}

__global__ void read_zeros(uint4 *zeros, size_t count) {
    unsigned seen = 0;
    for_indices(count, [&](size_t i) {
        const uint4 words = zeros[i];
        seen |= words.x | words.y | words.z | words.w;
    });
    if (seen) zeros->x = seen; // never true; it keeps the loads alive
}

} // namespace

cudaError_t words_hash_launch(const void *words, size_t bytes, uint64_t salt, uint64_t *sum,
                              cudaStream_t stream) {
    hash_words<<<BLOCKS, THREADS, 0, stream>>>(static_cast<const uint8_t *>(words), bytes, salt,
                                               reinterpret_cast<unsigned long long *>(sum));
    return cudaGetLastError();
}

cudaError_t words_noise_launch(void *values, size_t count, bool single, cudaStream_t stream) {
    if (single)
        write_noise<<<BLOCKS, THREADS, 0, stream>>>(static_cast<float *>(values), count);
    else
        write_noise<<<BLOCKS, THREADS, 0, stream>>>(static_cast<double *>(values), count);
    return cudaGetLastError();
}

cudaError_t words_read_launch(void *zeros, size_t bytes, cudaStream_t stream) {
    read_zeros<<<BLOCKS, THREADS, 0, stream>>>(static_cast<uint4 *>(zeros), bytes / sizeof(uint4));
    return cudaGetLastError();
}
