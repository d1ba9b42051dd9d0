// How C = A B is put to the tensor cores: in blocks of C, of 8 rows by 16 real numbers.
//
// The instruction (see mma.cuh) is given the transposed product, C' = B' A'. Neighbouring lanes
// then hold neighbouring columns of C, so stores of single elements are coalesced wherever a row
// starts. A step adds 8 real terms. They may come in any order, so with g = lane / 4 and
// t = lane % 4, a lane takes the real numbers 2t and 2t + 1 of the step from row g of A.
//
// In a complex product those two are one element, and each element of B stands for the real matrix
// [re im; -im re]. So a complex block has 8 columns, and a complex step 4 terms.
#pragma once

#include "kernels/dense/gemm/redo.cuh"
#include "kernels/dense/tensor_product.cuh"
#include "kernels/distinct.cuh"

template <class T> constexpr bool IS_COMPLEX = Parts<T>::COUNT == 2;
constexpr int BLOCK_ROWS = 8;
template <class T> constexpr int BLOCK_COLUMNS = IS_COMPLEX<T> ? 8 : 16;
template <class T> constexpr int STEP_TERMS = IS_COMPLEX<T> ? 4 : 8;
template <class T> constexpr int LANE_TERMS = STEP_TERMS<T> / 4;

// The first of a step's terms that this lane takes.
template <class T> __device__ inline int first_term(unsigned lane) {
    return lane % 4 * LANE_TERMS<T>;
}

// Hides a value from the compiler, which would otherwise work out every address that follows from
// it before the outermost loop, and run out of registers to hold them.
__device__ inline int opaque(int value) {
    asm volatile("" : "+r"(value));
    return value;
}

template <class T> __device__ inline T *bytes_on(T *pointer, unsigned bytes) {
    return (T *)((const char *)pointer + bytes);
}

// A double's sign is flipped as an integer, since FP64 arithmetic would queue behind the products.
__device__ inline float negated(float x) { return -x; }
__device__ inline double negated(double x) {
    return __longlong_as_double(__double_as_longlong(x) ^ INT64_MIN);
}

// A lane's share of A for one step of one block.
template <class T> struct RowShare {
    T at[LANE_TERMS<T>];

    __device__ Fragment<RealOf<T>, 2> fragment() const {
        Fragment<RealOf<T>, 2> split;
        if constexpr (IS_COMPLEX<T>)
            split.set(0, at[0].re), split.set(1, at[0].im);
        else
            split.set(0, at[0]), split.set(1, at[1]);
        return split;
    }
};

// A lane's share of B for one step of one block.
template <class T> struct ColumnShare {
    T at[IS_COMPLEX<T> ? 1 : 4];

    // `first` is column g in the row of the lane's first term. Past `terms` rows and `columns`
    // columns from there it reads nothing, and takes zeros.
    __device__ void load(const T *first, unsigned row_bytes, int terms, int columns) {
#pragma unroll
        for (int i = 0; i < (IS_COMPLEX<T> ? 1 : 4); i++) {
            at[i] = T{};
            if (i / 2 < terms && i % 2 * 8 < columns)
                at[i] = bytes_on(first, i / 2 * row_bytes)[i % 2 * 8];
        }
    }

    __device__ Fragment<RealOf<T>, 4> fragment() const {
        Fragment<RealOf<T>, 4> split;
        if constexpr (IS_COMPLEX<T>) {
            split.set(0, at[0].re), split.set(1, at[0].im);
            split.set(2, negated(at[0].im)), split.set(3, distinct(at[0].re));
        } else {
#pragma unroll
            for (int i = 0; i < 4; i++) split.set(i, at[i]);
        }
        return split;
    }
};

// Where a warp's blocks lie: the first element of their member, and their corner and extent in it.
struct Patch {
    size_t member_start;
    int top, left, rows, columns;
};

// A warp's sums for DOWN x ACROSS blocks.
template <class T, int DOWN, int ACROSS> struct BlockSums {
    using R = RealOf<T>;
    R at[ACROSS][DOWN][4] = {};

    // Stores those that lie in the patch.
    __device__ void store(const dense_job &job, const Patch &patch) const {
        const int n = job.n, lane = opaque(threadIdx.x % 32);
        const int lane_row = lane % 4 * 2, lane_column = lane / 4;
        const size_t top_start = patch.member_start + patch.top * n;
        T *const c = static_cast<T *>(job.operands[2]) + top_start + patch.left;
        T *to = c + (lane_row * n + lane_column);
        const unsigned row_bytes = opaque(n * sizeof(T));
        R poison = 0; // zero times x is NaN unless x is finite
#pragma unroll
        for (int i = 0; i < 2 * DOWN; i++) {
            const bool has_row = i / 2 * BLOCK_ROWS + i % 2 < patch.rows - lane_row;
#pragma unroll
            for (int j = 0; j < ACROSS * BLOCK_COLUMNS<T>; j += 8) {
                const T value = element(i, j);
                if (!has_row || j >= patch.columns - lane_column) continue;
                to[j] = value;
                add_product(poison, magnitude(value), R{0});
            }
            to = bytes_on(to, (i % 2 ? BLOCK_ROWS - 1 : 1) * row_bytes);
        }
        if constexpr (sizeof(R) == 4) {
            if (!__any_sync(~0U, poison != 0)) return;
            __syncwarp();
            const Factors<T> in{static_cast<const T *>(job.operands[0]) + top_start,
                                static_cast<const T *>(job.operands[1]) + patch.member_start +
                                    patch.left,
                                n, patch.rows, patch.columns};
            redo_what_is_not_finite<DOWN * BLOCK_ROWS, ACROSS * BLOCK_COLUMNS<T>, 32>(in, c, lane);
        }
    }

  private:
    // In the lane's i-th row, `column` to the right of its first.
    __device__ T element(int i, int column) const {
        constexpr R SCALE = sizeof(R) == 4 ? 1 / (LIFT * LIFT) : 1;
        const R(&block)[4] = at[column / BLOCK_COLUMNS<T>][i / 2];
        if constexpr (IS_COMPLEX<T>)
            return {block[i % 2] * SCALE, block[i % 2 + 2] * SCALE};
        else
            return block[i % 2 + column % 16 / 4] * SCALE;
    }
};
