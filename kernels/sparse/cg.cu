// An iteration costs two grid barriers, one for each reduction. The textbook's third, between
// updating p and multiplying by it, goes because q = A p is itself updated: q = A z + beta q.
#include "kernels/sparse/cg.h"

#include "kernels/fit.cuh"
#include "kernels/grid_sum.cuh"
#include "kernels/scalar.cuh"
#include "kernels/sparse/iteration.h"

namespace {

constexpr int VECTORS = 4;

// r, z, p and q are divided by the norm of b, which keeps their products within a float's range.
template <class T> struct Solver {
    const cg_job &job;
    const int lanes;
    T *const x, *const r, *const z, *const p, *const q;
    GridSum sum;
    double b_norm = 0;
    int iterations = 0;

    template <class Visit> __device__ void for_elements(Visit visit) const {
        for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < job.a.rows;
             i += gridDim.x * blockDim.x)
            visit(i);
    }

    // Calls visit(row, (A v)[row]) in one thread for each row, having summed in type S.
    template <class S, class Visit> __device__ void for_products(const T *v, Visit visit) const {
        const T *values = static_cast<const T *>(job.a.values);
        const unsigned shift = __ffs(lanes) - 1, lane = threadIdx.x & (lanes - 1),
                       rows_at_once = blockDim.x >> shift;
        for (unsigned first = blockIdx.x * rows_at_once; first < job.a.rows;
             first += gridDim.x * rows_at_once) {
            const unsigned row = first + (threadIdx.x >> shift);
            const bool inside = row < job.a.rows;
            S product = 0;
            if (inside) {
                const unsigned end = __ldg(job.a.row_starts + row + 1);
#pragma unroll 4
                for (unsigned i = __ldg(job.a.row_starts + row) + lane; i < end; i += lanes)
                    product += static_cast<S>(__ldg(values + i)) * v[__ldg(job.a.columns + i)];
            }
            for (int step = lanes / 2; step > 0; step /= 2)
                product += __shfl_xor_sync(~0U, product, step);
            if (inside && lane == 0) visit(row, product);
        }
    }

    // Stores r[i] and z[i], and adds to {r . r, r . z}.
    __device__ void set_residual(unsigned i, T value, double2 &dots) const {
        r[i] = value;
        T preconditioned = value;
        if (job.inverse_diagonal)
            z[i] = preconditioned = value * __ldg(static_cast<const T *>(job.inverse_diagonal) + i);
        dots.x += static_cast<double>(value) * value;
        dots.y += static_cast<double>(value) * preconditioned;
    }

    __device__ double2 true_residual() {
        double2 dots{};
        const auto start_from = [&](unsigned row, double product) {
            set_residual(row, (static_cast<const T *>(job.b)[row] - product) / b_norm, dots);
            p[row] = q[row] = 0;
        };
        if (iterations == 0)
            for_elements([&](unsigned i) { start_from(i, 0); });
        else
            for_products<double>(x, start_from);
        return sum(dots);
    }

    __device__ solver_stop cycle(double rho, double aim) {
        for (T beta = 0; iterations < job.max_iterations;) {
            double2 dots{};
            for_products<T>(z, [&](unsigned row, T product) {
                const T new_p = z[row] + beta * p[row], new_q = product + beta * q[row];
                p[row] = new_p;
                q[row] = new_q;
                dots.x += static_cast<double>(new_p) * new_q;
            });
            const T alpha = rho / sum(dots).x, step = alpha * b_norm;
            if (!isfinite(step) || alpha == 0) return STOP_BREAKDOWN;

            dots = {};
            for_elements([&](unsigned i) {
                const T new_x = x[i] + step * p[i];
                set_residual(i, r[i] - alpha * q[i], dots);
                x[i] = new_x;
            });
            dots = sum(dots);
            iterations++;
            if (dots.x <= aim * aim) return STOP_STAGNATED; // unless the true residual agrees
            beta = dots.y / rho;
            rho = dots.y;
        }
        return STOP_LIMIT;
    }

    __device__ solver_stop solve() {
        double2 dots{};
        for_elements([&](unsigned i) {
            const double value = static_cast<const T *>(job.b)[i];
            dots.x += value * value;
            x[i] = 0;
        });
        b_norm = sqrt(sum(dots).x);
        if (b_norm == 0) return STOP_CONVERGED;
        if (!isfinite(b_norm)) return STOP_BREAKDOWN;

        const double target = TOLERANCE_MARGIN * job.tolerance;
        solver_stop stop = STOP_BREAKDOWN;
        for (double before = INFINITY;;) {
            dots = true_residual();
            const double residual = sqrt(dots.x);
            if (residual <= target) return STOP_CONVERGED;
            if (stop == STOP_LIMIT || !(residual < LEAST_PROGRESS * before)) return stop;
            before = residual;
            stop = cycle(dots.y, iterations == 0 ? target : RESTART_AIM * target);
        }
    }
};

template <class T>
__global__ void __launch_bounds__(1024)
    conjugate_gradients(const __grid_constant__ cg_job job, int lanes) {
    double2 *partials = static_cast<double2 *>(job.workspace);
    T *r = reinterpret_cast<T *>(partials + 2 * gridDim.x);
    const size_t n = job.a.rows;
    Solver<T> solver{
        job,   lanes,     static_cast<T *>(job.x), r, job.inverse_diagonal ? r + 3 * n : r,
        r + n, r + 2 * n, GridSum(partials)};
    const solver_stop stop = solver.solve();
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        job.info[INFO_STOP] = stop;
        job.info[INFO_ITERATIONS] = solver.iterations;
    }
}

} // namespace

cudaError_t cg_lay_out(kernel_type type, int32_t rows, cg_layout *layout) {
    return for_real_type(type, [&](auto element) {
        int device = 0, cooperative = 0, resident = 0;
        cudaError_t status = cudaGetDevice(&device);
        if (status == cudaSuccess)
            status = cudaDeviceGetAttribute(&cooperative, cudaDevAttrCooperativeLaunch, device);
        if (status == cudaSuccess)
            status = resident_blocks(conjugate_gradients<decltype(element)>, layout->threads, 0,
                                     &resident);
        if (status != cudaSuccess) return status;
        const int64_t useful = ceil_div(rows, layout->threads / layout->lanes);
        layout->blocks = useful < resident ? useful : resident;
        layout->workspace_bytes =
            2 * sizeof(double2) * layout->blocks + VECTORS * sizeof element * rows;
        return cooperative ? cudaSuccess : cudaErrorNotSupported;
    });
}

cudaError_t cg_launch(cg_layout layout, cg_job job, cudaStream_t stream) {
    return for_real_type(job.a.type, [&](auto element) {
        void *arguments[] = {&job, &layout.lanes};
        return cudaLaunchCooperativeKernel(conjugate_gradients<decltype(element)>, layout.blocks,
                                           layout.threads, arguments, 0, stream);
    });
}
