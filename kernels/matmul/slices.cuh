// Brings a factor of 16-bit elements into shared memory, one slice of k at a time, though its rows
// start anywhere. A warp copies the aligned 16-byte words that cover each of its rows, which are
// one more than the row needs. Once they are there, it shifts each row to the start of its place.
//
// Rows that are 8 apart start at the same offset in a word. Each of the 8 warps takes one such
// class of rows, so it has one shift for all its work, and its threads branch alike.
#pragma once

#include "kernels/async_copy.cuh"
#include "kernels/matmul/product.h"

constexpr int IN_WORD = 8, SLICE_THREADS = 32 * IN_WORD;

// Copies the word's first `elements`, which may be under 0 or over 8, and writes zeros for the
// rest.
__device__ inline void copy_start_of_word([[maybe_unused]] uint4 *shared,
                                          [[maybe_unused]] const uint4 *global,
                                          [[maybe_unused]] int elements) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(shared)),
                 "l"(global), "r"(2 * min(max(elements, 0), IN_WORD))
                 : "memory");
#endif
}

// The 8 elements that start 2 PAIRS + `odd` elements into words[0].
template <int PAIRS> __device__ inline uint4 shifted(const uint4 *words, int odd) {
    const uint4 low = words[0], high = words[1];
    const unsigned v[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    const auto pair = [&](int i) {
        return __funnelshift_r(v[PAIRS + i], v[PAIRS + i + 1], 16 * odd);
    };
    return {pair(0), pair(1), pair(2), pair(3)};
}

// LINES of the factor by DEPTH of k, laid out as they are stored. A thread has one word in each of
// PASSES rows. Lines past the factor's last may hold anything, since their sums are not stored.
template <int LINES, int DEPTH, bool IS_K_MAJOR> class Slices {
    static constexpr int ROWS = IS_K_MAJOR ? LINES : DEPTH,
                         ROW_WORDS = (IS_K_MAJOR ? DEPTH : LINES) / IN_WORD,
                         PASS_ROWS = SLICE_THREADS / ROW_WORDS, PASSES = ROWS / PASS_ROWS;
    static_assert(ROW_WORDS <= 32 && PASSES >= 1 && PASSES <= ROW_WORDS);
    // The extra word puts 8 neighbouring rows in different banks. Short rows need a gap after each
    // 8, to keep a warp's rows apart too.
    static constexpr int PITCH = ROW_WORDS + 1, EIGHT_ROWS = 8 * PITCH + ROW_WORDS % 8,
                         PASS_WORDS = PASS_ROWS / 8 * EIGHT_ROWS;

    const uint4 *from;
    int64_t pass_step;
    int offset, rows_left, elements_left; // from this thread's first word

    __device__ static int own_word() { return threadIdx.x % ROW_WORDS; }
    __device__ static int own_row() { return threadIdx.x % 32 / ROW_WORDS * 8 + threadIdx.x / 32; }
    __device__ static int place_of(int row) { return row / 8 * EIGHT_ROWS + row % 8 * PITCH; }

    // A row's first few threads share the extra words of its passes.
    template <class Copy> __device__ void each_word(uint4 *slice, Copy copy) const {
        uint4 *own = slice + place_of(own_row()) + own_word();
        const auto at = [&](int pass, int further) {
            copy(own + pass * PASS_WORDS + further, from + pass * pass_step + further,
                 pass * PASS_ROWS < rows_left, elements_left - IN_WORD * further);
        };
#pragma unroll
        for (int pass = 0; pass < PASSES; pass++) at(pass, 0);
        if (offset && own_word() < PASSES) at(own_word(), ROW_WORDS - own_word());
    }

    template <int PAIRS> __device__ void shift_rows(uint4 *slice) const {
        uint4 words[PASSES];
        uint4 *own = slice + place_of(own_row()) + own_word();
#pragma unroll
        for (int pass = 0; pass < PASSES; pass++)
            words[pass] = shifted<PAIRS>(own + pass * PASS_WORDS, offset % 2);
        __syncwarp();
#pragma unroll
        for (int pass = 0; pass < PASSES; pass++) own[pass * PASS_WORDS] = words[pass];
    }

  public:
    static constexpr int WORDS = PASSES * PASS_WORDS;

    // `lines` is m or n.
    __device__ Slices(const matmul_factor &f, int64_t member, int first_line, int lines, int k) {
        const int row = (IS_K_MAJOR ? first_line : 0) + own_row(),
                  column = (IS_K_MAJOR ? 0 : first_line) + IN_WORD * own_word();
        const uint16_t *first =
            static_cast<const uint16_t *>(f.values) + member * f.stride + row * f.ld + column;
        offset = reinterpret_cast<uintptr_t>(first) / sizeof *first % IN_WORD;
        from = reinterpret_cast<const uint4 *>(first - offset);
        pass_step = f.ld * (PASS_ROWS / IN_WORD);
        rows_left = (IS_K_MAJOR ? lines : k) - row;
        elements_left = (IS_K_MAJOR ? k : lines) - column + offset;
    }

    // Starts the copy of the next slice, from which on there are `k_left` terms. Near the end,
    // terms past k must become zero, and a whole word could reach past the factor.
    __device__ void fetch(uint4 *slice, int k_left) {
        if (k_left >= DEPTH + IN_WORD)
            each_word(slice, [](uint4 *to, const uint4 *word, bool has_row, int elements) {
                if (IS_K_MAJOR ? has_row : elements > 0) copy_async(to, word, true);
            });
        else
            each_word(slice, [](uint4 *to, const uint4 *word, bool has_row, int elements) {
                copy_start_of_word(to, word, has_row ? elements : 0);
            });
        if constexpr (IS_K_MAJOR)
            from += ROW_WORDS, elements_left -= DEPTH;
        else
            from += PASSES * pass_step, rows_left -= DEPTH;
    }

    // For the whole warp, once its copies of the slice have arrived.
    __device__ void align(uint4 *slice) const {
        if (offset >= 6)
            shift_rows<3>(slice);
        else if (offset >= 4)
            shift_rows<2>(slice);
        else if (offset >= 2)
            shift_rows<1>(slice);
        else if (offset)
            shift_rows<0>(slice);
    }

    // A warp reads 16 lines by 16 of k, as four squares of 8. The tensor cores want A's squares
    // with the lines changing first, and B's with k changing first.
    template <bool LINES_FIRST>
    __device__ static uint4 read([[maybe_unused]] const uint4 *slice, [[maybe_unused]] int line,
                                 [[maybe_unused]] int depth) {
        uint4 v{};
#if __CUDA_ARCH__ >= 800
        const int lane = threadIdx.x % 32, fast = lane / 8 % 2, slow = lane / 16,
                  down = line / 8 + (LINES_FIRST ? fast : slow),
                  along = depth / 8 + (LINES_FIRST ? slow : fast);
        const unsigned address =
            shared_address(slice + lane % 8 * PITCH +
                           (IS_K_MAJOR ? down * EIGHT_ROWS + along : along * EIGHT_ROWS + down));
#define LOAD_MATRICES(how)                                                                         \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0, %1, %2, %3}, [%4];"         \
                 : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)                                      \
                 : "r"(address)                                                                    \
                 : "memory")
        if constexpr (IS_K_MAJOR)
            LOAD_MATRICES("");
        else
            LOAD_MATRICES(".trans");
#undef LOAD_MATRICES
#endif
        return v;
    }
};
