// A term costs one pass and one grid barrier: the product, the shift, the sum and both norms are
// fused.
#include "kernels/exponential/action.h"

#include "kernels/grid_sum.cuh"
#include "kernels/occupancy.cuh"
#include "kernels/sparse/rows.cuh"

namespace {

constexpr int THREADS = 512;

template <class T>
__global__ void __launch_bounds__(THREADS, blocks_that_fit(THREADS, 3))
    taylor_action(const __grid_constant__ action_job job) {
    const taylor_schedule &plan = job.schedule;
    const unsigned n = job.a.entries.rows, first = blockIdx.x * THREADS + threadIdx.x,
                   stride = gridDim.x * THREADS;
    double2 *partials = static_cast<double2 *>(job.workspace);
    T *term = reinterpret_cast<T *>(partials + 2 * gridDim.x), *next = term + n,
      *y = static_cast<T *>(job.y);
    GridSum sum(partials);

    // Starts a step from factor * from. Squares are taken relative to the mean magnitude that it
    // gives, so that they stay in range.
    const auto restart = [&](const T *from, double factor) {
        double2 size{};
        for (unsigned i = first; i < n; i += stride)
            size.x += fabs(term[i] = y[i] = factor * from[i]) / static_cast<double>(n);
        return sum(size).x;
    };
    double size = restart(static_cast<const T *>(job.v), 1);
    if (first == 0) job.outcome->size_of_v = size;
    int products = 0;
    for (int step = 0; step < plan.steps && size > 0 && isfinite(size); step++) {
        const double unit = scale_of(fmax(size, 1e-300));
        double last = INFINITY;
        for (int k = 1; k <= plan.degree; k++) {
            const double factor = 1 / (static_cast<double>(plan.steps) * k);
            double2 squares{};
            for_products<T, T>(
                job.a, rows_of_grid(n, job.a.lanes), [&](int column) { return term[column]; },
                [&](unsigned row, double product) {
                    if (plan.shift != 0) product -= plan.shift * term[row];
                    const T value = factor * product, total = y[row] + value;
                    next[row] = value;
                    y[row] = total;
                    add_square(squares.x, unit * value);
                    add_square(squares.y, unit * total);
                });
            squares = sum(squares);
            products++;
            T *const spent = term;
            term = next, next = spent;
            if (last + sqrt(squares.x) <= plan.negligible * sqrt(squares.y)) break;
            last = sqrt(squares.x);
        }
        size = restart(y, exp(plan.shift / plan.steps));
    }
    if (first != 0) return;
    job.outcome->size_of_y = size;
    job.outcome->products = products;
}

} // namespace

cudaError_t action_lay_out(sparse_rows a, int *blocks, size_t *workspace_bytes) {
    return for_real_type(a.entries.type, [&](auto element) {
        KERNEL_TRY(cooperative_blocks(taylor_action<decltype(element)>, THREADS, 0,
                                      ceil_div(a.entries.rows, THREADS / a.lanes), blocks));
        *workspace_bytes = 2 * sizeof(double2) * *blocks + 2 * sizeof element * a.entries.rows;
        return cudaSuccess;
    });
}

cudaError_t action_launch(int blocks, action_job job, cudaStream_t stream) {
    return for_real_type(job.a.entries.type, [&](auto element) {
        void *arguments[] = {&job};
        return cudaLaunchCooperativeKernel((const void *)taylor_action<decltype(element)>, blocks,
                                           THREADS, arguments, 0, stream);
    });
}
