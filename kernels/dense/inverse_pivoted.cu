#include "kernels/dense/inverse_pivoted.h"

#include "kernels/dense/conditioning.cuh"
#include "kernels/dense/elimination.cuh"
#include "kernels/dense/self_rescue.cuh"

template <class T, class L> struct PivotedInverse : KernelDefaults {
    static constexpr int REGISTERS = SOLVE_REGISTERS<T, L>;

    struct alignas(16) Shared {
        typename Elimination<T, L>::Shared elimination;
        T rows[L::DOWN][L::TILE]; // puts the columns back in order, so that stores coalesce
        Conditioning<T, L> conditioning;
    };

    __device__ static bool run(const dense_job &job, Shared &shared, Group group) {
        const int n = job.n;
        const unsigned thread = group.thread;
        const size_t start = static_cast<size_t>(group.piece) * n * n;
        const T *in = static_cast<const T *>(job.operands[0]) + start;
        T a[L::ROWS][L::COLUMNS];
        const auto for_elements = [&](auto visit) {
#pragma unroll
            for (int i = 0; i < L::ROWS; i++)
#pragma unroll
                for (int j = 0; j < L::COLUMNS; j++)
                    visit(a[i][j], L::row_of(thread, i), L::column_of(thread, j));
        };
        const auto values = [&](auto take) {
            for_elements([&](T value, int, int) { take(value); });
        };

        for_elements([&](T &value, int row, int column) {
            value = row < n && column < n ? in[row * n + column] : T{};
        });
        shared.conditioning.take_matrix(thread, values);
        Elimination<T, L>(shared.elimination, n, thread).invert(a);
        for_elements([&](T &value, int, int column) {
            value = column < n
                        ? value * shared.elimination.reciprocal[shared.elimination.row_of[column]]
                        : T{};
        });
        store(a, shared, n, group, static_cast<T *>(job.operands[1]) + start);
        const int status = shared.conditioning.take_inverse(thread, values);
        if (group.stores && thread == 0)
            static_cast<int32_t *>(job.operands[2])[group.piece] = status;
        return status != MEMBER_OK;
    }

    __device__ static void store(const T (&a)[L::ROWS][L::COLUMNS], Shared &shared, int n,
                                 Group group, T *out) {
        T *buffer = shared.rows[group.thread / L::ACROSS];
#pragma unroll
        for (int i = 0; i < L::ROWS; i++) {
            const int row = L::row_of(group.thread, i);
            T *to = out + (row < n ? shared.elimination.place_of[row] * n : 0);
#pragma unroll
            for (int j = 0; j < L::COLUMNS; j++)
                if (const int column = L::column_of(group.thread, j); column < n)
                    buffer[shared.elimination.row_of[column]] = a[i][j];
            __syncwarp();
#pragma unroll
            for (int j = 0; j < L::COLUMNS; j++)
                if (const int column = L::column_of(group.thread, j);
                    group.stores && row < n && column < n)
                    to[column] = buffer[column];
            __syncwarp();
        }
    }
};

template <class T, class L>
using RescuingPivotedInverse = SelfRescuing<PivotedInverse<T, L>, T, L, Rescued::INVERSE>;

const tiled_kernel inverse_pivoted_kernel =
    TiledKernel<RescuingPivotedInverse, Tiling<4, 1, 4>, Tiling<6, 2, 2>, Tiling<8, 1, 8>,
                Tiling<12, 2, 4>, Tiling<16, 1, 16>, Tiling<20, 4, 4>, Tiling<24, 4, 8>,
                Tiling<32, 4, 16>, Tiling<48, 4, 16>, Tiling<64, 8, 16>, Tiling<80, 8, 16>,
                Tiling<80, 16, 16>, Tiling<96, 16, 16>, Tiling<128, 16, 16>>::table();
