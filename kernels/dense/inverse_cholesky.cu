// Cholesky's factorisation without square roots (L D L'), the inversion of L, and the product of
// the two, in one sweep: step k takes column k, and its rank-one update advances all three at once.
// There is no search for a pivot, and the matrix stays Hermitian, so only one triangle of each
// thread's square is kept.
#include "kernels/dense/inverse_cholesky.h"

#include "kernels/dense/conditioning.cuh"
#include "kernels/dense/self_rescue.cuh"

template <class T, class L> struct CholeskyInverse : KernelDefaults {
    using R = RealOf<T>;
    static constexpr int SIDE = L::DOWN, EACH = L::ROWS;
    static_assert(L::DOWN == L::ACROSS);
    static constexpr int REGISTERS = (EACH * (EACH + 1) / 2 + 2 * EACH) * sizeof(T) / 4 + 28;
    using Square = T[EACH][EACH]; // only j <= i is used

    struct alignas(16) Shared {
        T column[2][L::TILE];
        R pivot[2];
        Conditioning<T, L> conditioning;
    };

    // Moves column k, which the triangle holds partly as row k, to shared memory. Leaving zeros,
    // and -1 as its own entry, makes the ordinary update write the inverse's row and column in its
    // place.
    template <int S>
    __device__ static void publish(Square &a, Shared &shared, int owner, unsigned thread) {
        const int down = thread / SIDE, across = thread % SIDE;
        T *column = shared.column[owner % 2];
        if (across == owner) {
            if (down == owner) shared.pivot[owner % 2] = real_part(a[S][S]);
#pragma unroll
            for (int i = S; i < EACH; i++) {
                column[L::row_of(thread, i)] = i == S && down == owner ? T{-1} : a[i][S];
                a[i][S] = T{};
            }
        }
        if (down == owner) {
#pragma unroll
            for (int j = 0; j <= S; j++) {
                if (j < S) column[L::column_of(thread, j)] = conjugate(a[S][j]);
                a[S][j] = T{};
            }
        }
    }

    // Leaves minus the inverse; or NaN, if a pivot is not positive.
    template <int S>
    __device__ static void sweep(Square &a, Shared &shared, int n, unsigned thread) {
        const int steps = min(SIDE, n - S * SIDE);
#pragma unroll 1
        for (int owner = 0; owner < steps; owner++) {
            publish<S>(a, shared, owner, thread);
            L::barrier();
            const T *column = shared.column[owner % 2];
            const R pivot = shared.pivot[owner % 2],
                    scale = pivot > 0 ? -reciprocal(pivot) : static_cast<R>(NAN);
            T right[EACH];
#pragma unroll
            for (int i = 0; i < EACH; i++) {
                right[i] = conjugate(column[L::column_of(thread, i)]) * scale;
                const T left = column[L::row_of(thread, i)];
#pragma unroll
                for (int j = 0; j <= i; j++) add_product(a[i][j], left, right[j]);
            }
        }
        if constexpr (S + 1 < EACH) sweep<S + 1>(a, shared, n, thread);
    }

    __device__ static bool run(const dense_job &job, Shared &shared, Group group) {
        const int n = job.n;
        const unsigned thread = group.thread;
        const size_t start = static_cast<size_t>(group.piece) * n * n;
        const T *in = static_cast<const T *>(job.operands[0]) + start;
        T *out = static_cast<T *>(job.operands[1]) + start;
        Square a;
        // `mirrored` marks an element that also stands for its mirror image.
        const auto for_elements = [&](auto visit) {
#pragma unroll
            for (int i = 0; i < EACH; i++)
#pragma unroll
                for (int j = 0; j <= i; j++)
                    visit(a[i][j], L::row_of(thread, i), L::column_of(thread, j), j < i);
        };
        const auto values = [&](auto take) {
            for_elements([&](T value, int, int, bool mirrored) {
                take(value);
                if (mirrored) take(value);
            });
        };

        for_elements([&](T &value, int row, int column, bool) {
            value = row < n && column < n ? in[row * n + column] : T{};
        });
        shared.conditioning.take_matrix(thread, values);
        sweep<0>(a, shared, n, thread);
        for_elements([&](T value, int row, int column, bool mirrored) {
            if (!group.stores || row >= n || column >= n) return;
            out[row * n + column] = -value;
            if (mirrored) out[column * n + row] = -conjugate(value);
        });
        const int status = shared.conditioning.take_inverse(thread, values);
        if (group.stores && thread == 0)
            static_cast<int32_t *>(job.operands[2])[group.piece] = status;
        return status != MEMBER_OK;
    }
};

template <class T, class L>
using RescuingCholeskyInverse =
    SelfRescuing<CholeskyInverse<T, L>, T, L, Rescued::DEFINITE_INVERSE>;

const tiled_kernel inverse_cholesky_kernel =
    TiledKernel<RescuingCholeskyInverse, Tiling<4, 2, 2>, Tiling<8, 4, 4>, Tiling<16, 4, 4>,
                Tiling<24, 4, 4>, Tiling<32, 8, 8>, Tiling<48, 8, 8>, Tiling<64, 8, 8>,
                Tiling<80, 8, 8>, Tiling<80, 16, 16>, Tiling<96, 16, 16>,
                Tiling<128, 16, 16>>::table();
