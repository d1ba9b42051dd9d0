// Brings a factor of 16-bit elements into shared memory, one slice of k at a time, though its rows
// start anywhere. A warp copies the aligned 16-byte words that cover each of its rows, which are
// one more than the row needs. Once they are there, it shifts each row to the start of its place.
#pragma once

#include "kernels/async_copy.cuh"
#include "kernels/matmul/product.h"

constexpr int SLICE_THREADS = 256, IN_WORD = 8;

// Copies the word's first `elements`, which may be under 0 or over 8, and writes zeros for the rest.
__device__ inline void copy_start_of_word([[maybe_unused]] uint4 *shared,
                                          [[maybe_unused]] const uint4 *global,
                                          [[maybe_unused]] int elements) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(shared)),
                 "l"(global), "r"(2 * min(max(elements, 0), IN_WORD))
                 : "memory");
#endif
}

// The 8 elements that start `offset` elements into `low`.
__device__ inline uint4 shifted(uint4 low, uint4 high, int offset) {
    unsigned v[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
    for (int i = 0; i < 6; i++) v[i] = offset & 4 ? v[i + 2] : v[i];
#pragma unroll
    for (int i = 0; i < 5; i++) v[i] = offset & 2 ? v[i + 1] : v[i];
    const unsigned bits = 16 * (offset & 1);
    return {__funnelshift_r(v[0], v[1], bits), __funnelshift_r(v[1], v[2], bits),
            __funnelshift_r(v[2], v[3], bits), __funnelshift_r(v[3], v[4], bits)};
}

// LINES of the factor by DEPTH of k, laid out as they are stored. A thread has one word in each of
// PASSES rows. Those are a multiple of 8 apart, as are the slices, so all share one offset.
template <int LINES, int DEPTH, bool IS_K_MAJOR> class Slices {
    static constexpr int ROWS = IS_K_MAJOR ? LINES : DEPTH,
                         ROW_WORDS = (IS_K_MAJOR ? DEPTH : LINES) / IN_WORD,
                         PASS_ROWS = SLICE_THREADS / ROW_WORDS, PASSES = ROWS / PASS_ROWS;
    // The extra word also puts any 8 rows in different banks.
    static constexpr int PITCH = ROW_WORDS + 1;
    static_assert(PASS_ROWS % IN_WORD == 0 && PASSES >= 1 && PASSES <= ROW_WORDS);

    const uint4 *from;
    int64_t pass_words;
    int offset, rows_left, elements_left; // from this thread's first word
    bool is_aligned;

    __device__ static int own_word() { return threadIdx.x % ROW_WORDS; }
    __device__ static int own_place() { return threadIdx.x / ROW_WORDS * PITCH + own_word(); }

  public:
    static constexpr int WORDS = ROWS * PITCH;

    // `lines` is m or n.
    __device__ Slices(const matmul_factor &f, int64_t member, int first_line, int lines, int k) {
        const int row = (IS_K_MAJOR ? first_line : 0) + threadIdx.x / ROW_WORDS,
                  column = (IS_K_MAJOR ? 0 : first_line) + IN_WORD * own_word();
        const uint16_t *start = static_cast<const uint16_t *>(f.values) + member * f.stride,
                       *first = start + row * f.ld + column;
        is_aligned = f.ld % IN_WORD == 0 && reinterpret_cast<uintptr_t>(start) % sizeof(uint4) == 0;
        offset = reinterpret_cast<uintptr_t>(first) / sizeof *first % IN_WORD;
        from = reinterpret_cast<const uint4 *>(first - offset);
        pass_words = f.ld * (PASS_ROWS / IN_WORD);
        rows_left = (IS_K_MAJOR ? lines : k) - row;
        elements_left = (IS_K_MAJOR ? k : lines) - column + offset;
    }

    // Starts the copy of the next slice. What lies outside the factor becomes zero.
    __device__ void fetch(uint4 *slice) {
        const auto copy = [&](int pass, int further) {
            copy_start_of_word(slice + own_place() + pass * PASS_ROWS * PITCH + further,
                               from + pass * pass_words + further,
                               pass * PASS_ROWS < rows_left ? elements_left - IN_WORD * further : 0);
        };
#pragma unroll
        for (int pass = 0; pass < PASSES; pass++) copy(pass, 0);
        // A row's first few threads share the extra words of its passes.
        if (offset && own_word() < PASSES) copy(own_word(), ROW_WORDS - own_word());
        if constexpr (IS_K_MAJOR)
            from += ROW_WORDS, elements_left -= DEPTH;
        else
            from += PASSES * pass_words, rows_left -= DEPTH;
    }

    // For the whole warp, once its copies of the slice have arrived.
    __device__ void align(uint4 *slice) const {
        if (is_aligned) return;
        uint4 words[PASSES];
        uint4 *own = slice + own_place();
#pragma unroll
        for (int pass = 0; pass < PASSES; pass++)
            words[pass] =
                shifted(own[pass * PASS_ROWS * PITCH], own[pass * PASS_ROWS * PITCH + 1], offset);
        __syncwarp();
#pragma unroll
        for (int pass = 0; pass < PASSES; pass++) own[pass * PASS_ROWS * PITCH] = words[pass];
    }

    // A warp's operands for mma_pairs(): 16 of k from `depth`, of 8 lines from `line` and the next 8.
    __device__ static void read([[maybe_unused]] const uint4 *slice, [[maybe_unused]] int line,
                                [[maybe_unused]] int depth, [[maybe_unused]] uint2 &upper,
                                [[maybe_unused]] uint2 &lower) {
#if __CUDA_ARCH__ >= 800
        const int lane = threadIdx.x % 32;
        line += lane / 16 * 8, depth += lane / 8 % 2 * 8;
        const unsigned address = shared_address(
            slice + (IS_K_MAJOR ? (line + lane % 8) * PITCH + depth / IN_WORD
                                : (depth + lane % 8) * PITCH + line / IN_WORD));
#define LOAD_MATRICES(how)                                                                         \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0, %1, %2, %3}, [%4];"         \
                 : "=r"(upper.x), "=r"(upper.y), "=r"(lower.x), "=r"(lower.y)                      \
                 : "r"(address)                                                                    \
                 : "memory")
        if constexpr (IS_K_MAJOR)
            LOAD_MATRICES("");
        else
            LOAD_MATRICES(".trans");
#undef LOAD_MATRICES
#endif
    }
};
