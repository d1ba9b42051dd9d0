#include "kernels/exponential/fused.h"

#include "kernels/exponential/rounding.h"
#include "kernels/exponential/schedule.h"
#include "kernels/exponential/strips.cuh"
#include "kernels/exponential/taylor_choice.cuh"
#include "kernels/occupancy.cuh"

#include <algorithm>
#include <cfloat>

namespace {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
constexpr bool HAS_FP64_MMA = false;
#else
constexpr bool HAS_FP64_MMA = true;
#endif

constexpr double ROUNDOFF = DBL_EPSILON / 2;

// Where a block keeps its matrices, for members of up to N rows. The right factor is always in
// shared memory. A and A^2 are there too if there is room, and otherwise in the workspace.
template <int N> struct Tiling {
    static constexpr bool IS_ROOMY = N <= 64;
    static constexpr int THREADS = 2 * N, ELEMENTS = N * N;
    // Blocks in a multiprocessor. More would leave each too few registers.
    static constexpr int RESIDENT = N <= 16 ? 16 : N <= 32 ? 6 : N <= 48 ? 4 : N <= 80 ? 2 : 1;
    static constexpr size_t SHARED_BYTES = (IS_ROOMY ? 3 : 1) * ELEMENTS * sizeof(double);
    static constexpr size_t WORKSPACE = (IS_ROOMY ? 2 : 5) * ELEMENTS;
    using LeftFactor = std::conditional_t<IS_ROOMY, HeldFactor<N>, StoredFactor<N>>;
};

__device__ inline double power_of_two(int exponent) {
    return __hiloint2double((1023 + exponent) << 20, 0);
}

// One member's exponential. Every thread of the block takes the same branches.
template <int N> class Exponential {
    using T = Tiling<N>;

    const fused_job &job_;
    const int n_;
    const bool is_single_;
    double *const right_, *const first_result_, *const root_, *const a_, *const a_squared_;
    typename T::LeftFactor left_;
    const TaylorChooser chooser_{};
    Strip<N> x_;
    int products_;

    template <int COUNT> __device__ static void sum(double (&values)[COUNT]) {
        sum_over_strips<Strip<N>::WARPS>(values);
    }

    // Makes x the right factor.
    __device__ void share() {
        __syncthreads();
        x_.store(right_);
        __syncthreads();
    }

    // x += left right
    __device__ void add_product() {
        left_.multiply(right_, x_);
        products_++;
    }

    // From A in x, stores A and A^2, and leaves A^3 in x.
    __device__ LogSizes take_powers() {
        double sums[4] = {x_.squares()};
        x_.each_on_diagonal(n_, [&](double element) { sums[3] += element; });
        share();
#pragma unroll
        for (int power = 1; power <= 2; power++) {
            double *const kept = power == 1 ? a_ : a_squared_;
            x_.store(kept);
            left_.take(x_, kept);
            x_.clear();
            add_product();
            sums[power] = x_.squares();
        }
        sum(sums);
        // The singular values of exp(A) have the geometric mean e^(trace / n).
        return {log2_of(sums[0]) / 2, log2_of(sums[1]) / 2, log2_of(sums[2]) * (1.0F / 6),
                __log2f(n_) / 2 + LOG2_E * __fdividef(static_cast<float>(sums[3]), n_)};
    }

    // Horner's rule in A^3, which is in x, over quadratics in A. It leaves out the first term, I.
    __device__ void evaluate(TaylorChoice choice) {
        const double scale = power_of_two(-choice.squarings);
        x_.scale(power_of_two(-3 * choice.squarings));
        x_.store(right_);
        x_.scale(inverse_factorials.of[3 * choice.blocks]);
        __syncthreads();
#pragma unroll 1
        for (int block = choice.blocks - 1;; block--) {
            const double *coefficients = inverse_factorials.of + 3 * block;
            const double first = coefficients[1] * scale, second = coefficients[2] * scale * scale;
            x_.each([&](double &element, ptrdiff_t place) {
                element = fma(first, a_[place], fma(second, a_squared_[place], element));
            });
            if (block == 0) return;
            x_.add_to_diagonal(n_, coefficients[0]);
            left_.take(x_);
            x_.clear();
            add_product();
        }
    }

    // Whether I + x is small, so that x alone would lose its digits.
    __device__ bool has_decayed() {
        double squares[1] = {x_.squares()};
        x_.each_on_diagonal(n_, [&](double element) { squares[0] += 2 * element + 1; });
        sum(squares);
        return squares[0] < 0.5;
    }

    // Replaces x with (I + x)^(2^squarings). With care, the identity stays out for as long as it
    // can, which keeps the digits of entries that are small beside 1: (I + E)^2 = I + (E^2 + 2 E).
    __device__ void square(int squarings, bool with_care) {
        bool is_whole = false;
#pragma unroll 1
        for (int done = 0;; done++) {
            if (!is_whole && (done == squarings || !with_care || has_decayed())) {
                x_.add_to_diagonal(n_, 1);
                is_whole = true;
            }
            if (done == squarings) return;
            share();
            left_.take(x_, right_);
            if (is_whole)
                x_.clear();
            else
                x_.scale(2);
            add_product();
        }
    }

    // Replaces x with x^(2^attempt + 1).
    __device__ void raise(int attempt) {
        x_.store(root_);
#pragma unroll 1
        for (int step = 0; step <= attempt; step++) {
            share();
            if (step == attempt)
                x_.each([&](double &element, ptrdiff_t place) { element = root_[place]; });
            left_.take(x_, step == attempt ? root_ : right_);
            x_.clear();
            add_product();
        }
    }

    __device__ void read(int64_t member) {
        if (is_single_)
            x_.read(static_cast<const float *>(job_.a) + member * n_ * n_, n_);
        else
            x_.read(static_cast<const double *>(job_.a) + member * n_ * n_, n_);
    }

    __device__ void write(int64_t member) {
        if (is_single_)
            x_.write(static_cast<float *>(job_.p) + member * n_ * n_, n_);
        else
            x_.write(static_cast<double *>(job_.p) + member * n_ * n_, n_);
    }

    // What an error of the first result is relative to, and the distance of x from that result.
    struct Comparison {
        double scale, distance;
    };

    // The distance is infinite if the result is too large for the dtype, or for these sums, or too
    // small for them.
    __device__ Comparison compare() {
        double squares[2] = {};
        x_.each([&](double &element, ptrdiff_t place) {
            const double first = first_result_[place];
            squares[0] += first * first;
            squares[1] += (element - first) * (element - first);
        });
        sum(squares);
        const double norm = sqrt(squares[0]), scale = fmax(norm, underflow() / job_.tolerance),
                     distance = sqrt(squares[1]) / scale;
        const bool is_in_range = norm <= (is_single_ ? FLT_MAX : DBL_MAX) && scale >= 1e-130;
        return {scale, is_in_range && !isnan(distance) ? distance : INFINITY};
    }

    // The norm of an f32 matrix whose entries are all the least number.
    __device__ double underflow() const { return is_single_ ? n_ * 0x1p-149 : 0; }

  public:
    __device__ Exponential(const fused_job &job, double *shared, double *workspace)
        : job_(job), n_(job.shape.n), is_single_(job.shape.type == KERNEL_F32), right_(shared),
          first_result_(workspace), root_(workspace + T::ELEMENTS),
          a_(T::IS_ROOMY ? shared + T::ELEMENTS : workspace + 2 * T::ELEMENTS),
          a_squared_(a_ + T::ELEMENTS), left_(a_squared_ + T::ELEMENTS) {}

    __device__ int products() const { return products_; }

    // Writes the member's result, and gives whether that meets the tolerance. Small norms settle
    // that beforehand. Otherwise it is computed again as a third, fifth or ninth power, since only
    // a factor that is no power of two changes how the work rounds.
    __device__ bool compute(int64_t member, int32_t &squarings) {
        const double tolerance = job_.tolerance, stored = roundoff_of(job_.shape.type);
        const float log_share = __log2f(static_cast<float>(tolerance)) - 3;
        double normal = 0, farthest = 0;
        products_ = 0;
#pragma unroll 1
        for (int attempt = 0;; attempt++) {
            read(member);
            if (attempt) x_.scale(attempt == 1 ? 1.0 / 3 : attempt == 2 ? 1.0 / 5 : 1.0 / 9);
            const LogSizes sizes = take_powers();
            bool is_settled = false;
            if (!attempt) {
                const double reach = exp2f(sizes.reach), norm = exp2f(sizes.norm);
                normal = normal_error(ROUNDOFF, reach);
                if (!(stored + normal <= ROUNDING_SHARE * tolerance && isfinite(norm)))
                    return false;
                is_settled =
                    stored + worst_error(ROUNDOFF, norm, exp2f(sizes.norm_of_square), reach) <=
                    ROUNDING_SHARE * tolerance;
            }
            // Results that are compared get far less truncation, which would pass for rounding.
            const float log_own_share = log_share - (attempt ? attempt + 1 : 0);
            const TaylorChoice choice =
                chooser_.choose(sizes, log_own_share - (is_settled ? 0 : 6), log_own_share);
            if (!choice.blocks) return false;
            evaluate(choice);
            square(choice.squarings,
                   squarings_need_care(ROUNDOFF, choice.squarings + attempt, tolerance));
            if (!attempt) {
                squarings = choice.squarings;
                write(member);
                if (is_settled) return true;
                x_.store(first_result_);
                continue;
            }
            raise(attempt);
            const Comparison found = compare();
            farthest = fmax(farthest, found.distance);
            if (repetitions_suffice(attempt, farthest, tolerance))
                return stored + underflow() / (2 * found.scale) +
                           fmax(normal, REPETITION_MARGIN * farthest) <=
                       tolerance;
        }
    }
};

// Brings a member into L2 while the block works on the one before.
__device__ inline void prefetch(const fused_job &job, int64_t member) {
    constexpr int LINE = 128;
    const int bytes = job.shape.n * job.shape.n * (job.shape.type == KERNEL_F32 ? 4 : 8);
    const char *start = static_cast<const char *>(job.a) + member * bytes;
#pragma unroll 1
    for (int at = threadIdx.x * LINE; at < bytes; at += blockDim.x * LINE)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(start + at));
}

template <int N>
__global__ void __launch_bounds__(Tiling<N>::THREADS, Tiling<N>::RESIDENT)
    exponentials(const __grid_constant__ fused_job job) {
    if (!HAS_FP64_MMA) return;
    extern __shared__ __align__(16) double shared[];
    Exponential<N> exponential(job, shared, job.workspace + blockIdx.x * Tiling<N>::WORKSPACE);
    for (int64_t member = blockIdx.x; member < job.shape.batch; member += gridDim.x) {
        if (member + gridDim.x < job.shape.batch) prefetch(job, member + gridDim.x);
        int32_t squarings = 0;
        const bool is_sound = exponential.compute(member, squarings);
        if (threadIdx.x != 0) continue;
        int32_t *info = job.info + member * EXP_INFO_SIZE;
        info[EXP_PRODUCTS] = is_sound ? exponential.products() : FUSED_DOUBTED;
        info[EXP_STAGES] = squarings;
        info[EXP_OVERFLOWED] = 0;
        if (!is_sound) *job.has_doubts = 1;
    }
}

// Calls use(kernel, tiling) for the first N that holds n rows.
template <int N, int... LARGER, class Use> cudaError_t with_first_fit(int n, Use use) {
    if (n <= N) return use(exponentials<N>, Tiling<N>{});
    if constexpr (sizeof...(LARGER) > 0) return with_first_fit<LARGER...>(n, use);
    return cudaErrorNotSupported;
}

template <class Use> cudaError_t with_kernel(int n, Use use) {
    return with_first_fit<16, 32, 48, 64, 80, 96, FUSED_LARGEST_N>(n, use);
}

} // namespace

cudaError_t fused_exponential_layout(dense_shape shape, fused_layout *out) {
    return with_kernel(shape.n, [&](auto kernel, auto tiling) {
        cudaFuncAttributes attributes;
        KERNEL_TRY(cudaFuncGetAttributes(&attributes, kernel));
        if (attributes.ptxVersion < 80) return cudaErrorNotSupported;
        int resident = 0;
        KERNEL_TRY(reserve_shared(kernel, tiling.SHARED_BYTES));
        KERNEL_TRY(resident_blocks(kernel, tiling.THREADS, tiling.SHARED_BYTES, &resident));
        out->blocks = static_cast<int>(std::min<int64_t>(resident, shape.batch));
        out->workspace_bytes = out->blocks * tiling.WORKSPACE * sizeof(double);
        return cudaSuccess;
    });
}

cudaError_t fused_exponential_launch(fused_job job, fused_layout layout, cudaStream_t stream) {
    return with_kernel(job.shape.n, [&](auto kernel, auto tiling) {
        kernel<<<layout.blocks, tiling.THREADS, tiling.SHARED_BYTES, stream>>>(job);
        return cudaGetLastError();
    });
}
