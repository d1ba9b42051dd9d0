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
    static constexpr size_t WORKSPACE = (IS_ROOMY ? 1 : 4) * ELEMENTS;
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
    double2 *const first_result_;
    double *const right_, *const a_, *const a_squared_;
    typename T::LeftFactor left_;
    const TaylorChooser chooser_{};
    Strip<N> x_;
    int products_;

    template <int COUNT> __device__ static void sum(double (&values)[COUNT]) {
        sum_over_strips<Strip<N>::WARPS>(values);
    }

    // Stores x as a right factor. A barrier must come before its use.
    __device__ void share(double *factor) {
        __syncthreads();
        x_.store(factor);
    }

    // x += left right. With `finish`, see the left factor's `multiply`.
    template <class... Finish> __device__ void add_product(const double *right, Finish... finish) {
        left_.multiply(right, x_, finish...);
        products_++;
    }

    // x = x right. `stored` is a copy of x in memory, or null.
    template <class... Finish>
    __device__ void multiply(const double *right, const double *stored, Finish... finish) {
        left_.take(x_, stored);
        x_.clear();
        add_product(right, finish...);
    }

    // From A in x, stores A and A^2, and leaves A^3 in x and as the right factor.
    __device__ LogSizes take_powers() {
        double *const factor = T::IS_ROOMY ? a_ : right_;
        share(factor);
        if (!T::IS_ROOMY) x_.store(a_);
        double sums[4] = {x_.squares(), 0, 0, x_.trace(n_)};
        __syncthreads();
#pragma unroll 1
        for (int power = 2; power <= 3; power++) {
            double *const kept = power == 2 ? a_squared_ : right_;
            SquareSum squares;
            multiply(factor, power == 2 ? a_ : a_squared_, [&](int tile, int i) {
                kept[x_.place(tile, i)] = x_.at[tile][i];
                squares.add(i, x_.at[tile][i]);
            });
            sums[1] = sums[2], sums[2] = squares.total();
        }
        sum(sums);
        // The singular values of exp(A) have the geometric mean e^(trace / n).
        return {log2_of(sums[0]) / 2, log2_of(sums[1]) / 2, log2_of(sums[2]) * (1.0F / 6),
                __log2f(n_) / 2 + LOG2_E * __fdividef(static_cast<float>(sums[3]), n_)};
    }

    // Horner's rule in A^3, which is in x, over quadratics in A. It leaves out the first term, I.
    __device__ void evaluate(TaylorChoice choice) {
        // The coefficients carry the scale of A^3 too, unless they would underflow.
        constexpr int MOST_CARRIED = 30;
        const int carried = choice.squarings <= MOST_CARRIED ? 3 * choice.squarings : 0;
        if (choice.squarings > MOST_CARRIED) {
            x_.scale(power_of_two(-3 * choice.squarings));
            x_.store(right_);
            __syncthreads();
        }
        const auto coefficient = [&](int block, int power) {
            return inverse_factorials.of[3 * block + power] *
                   power_of_two(-carried * block - choice.squarings * power);
        };
        x_.scale(coefficient(choice.blocks, 0));
#pragma unroll 1
        for (int block = choice.blocks - 1;; block--) {
            const double first = coefficient(block, 1), second = coefficient(block, 2);
            x_.each([&](double &element, ptrdiff_t place) {
                element = fma(first, a_[place], fma(second, a_squared_[place], element));
            });
            if (block == 0) return;
            x_.add_to_diagonal(n_, coefficient(block, 0));
            multiply(right_, nullptr);
        }
    }

    // From there, leaves A^6 in x and A^3 as the left factor. Gives log |A^6|^(1/6).
    __device__ float take_sixth_power() {
        SquareSum own;
        multiply(right_, right_, [&](int tile, int i) { own.add(i, x_.at[tile][i]); });
        double squares[1] = {own.total()};
        sum(squares);
        return log2_of(squares[0]) * (1.0F / 12);
    }

    // Then this gives the polynomial of NESTED_BLOCKS, with `first_term` times I for its first, in
    // x and as the right factor. Each sum takes the place of a power.
    __device__ void evaluate_nested(int squarings, double first_term) {
        // The compiler moves no load ahead of a store, so each is made a tile early.
        constexpr int COUNT = 4 * Strip<N>::TILES, AHEAD = 4;
        double first[AHEAD], second[AHEAD];
#pragma unroll
        for (int at = -AHEAD; at < COUNT; at++) {
            if (at >= 0) {
                const ptrdiff_t place = x_.place(at / 4, at % 4);
                double &third = left_.at(at / 4, at % 4), &sixth = x_.at[at / 4][at % 4];
                const NestedSums sums =
                    nested_sums(squarings, first[at % AHEAD], second[at % AHEAD], third, sixth);
                third = sums.p, right_[place] = sums.q, sixth = sums.r;
                a_[place] = sums.s, a_squared_[place] = sums.u;
            }
            const int later = at + AHEAD;
            if (later >= COUNT) continue;
            first[later % AHEAD] = a_[x_.place(later / 4, later % 4)];
            second[later % AHEAD] = a_squared_[x_.place(later / 4, later % 4)];
        }
        __syncthreads();
        add_product(right_, [&](int tile, int i) {
            double &element = x_.at[tile][i], &kept = a_[x_.place(tile, i)];
            const double y = element;
            element += kept, kept = y;
            if (x_.is_on_diagonal(n_, tile, i)) element += NestedSums::IDENTITY_IN_S;
        });
        __syncthreads();
        multiply(a_, nullptr, [&](int tile, int i) {
            double &element = x_.at[tile][i];
            element += a_squared_[x_.place(tile, i)];
            if (x_.is_on_diagonal(n_, tile, i)) element += first_term;
            right_[x_.place(tile, i)] = element;
        });
    }

    // Whether I + x is small, so that x alone would lose its digits.
    __device__ bool has_decayed() {
        double squares[1] = {x_.squares()};
        x_.each_on_diagonal(n_, [&](double element) { squares[0] += 2 * element + 1; });
        sum(squares);
        return squares[0] < 0.5;
    }

    // Squares I + x up to `squarings` times, and gives how often. The identity stays out for as
    // long as it can, which keeps the digits of entries that are small beside 1:
    // (I + E)^2 = I + (E^2 + 2 E).
    __device__ int square_with_care(int squarings) {
        int done = 0;
#pragma unroll 1
        for (; done < squarings && !has_decayed(); done++) {
            x_.store(right_);
            __syncthreads();
            left_.take(x_, right_);
            x_.scale(2);
            add_product(right_);
        }
        return done;
    }

    // Squares x, which is also in `factor`, and gives where the result is, if that is `kept`. With
    // room, each product stores its result while other warps still read its factor.
    __device__ double *square(int squarings, double *factor, bool kept) {
#pragma unroll 1
        for (int left = squarings; left > 0; left--) {
            double *const next = T::IS_ROOMY && factor == right_ ? a_ : right_;
            __syncthreads();
            multiply(factor, factor, [&](int tile, int i) {
                if (T::IS_ROOMY || kept || left > 1) next[x_.place(tile, i)] = x_.at[tile][i];
            });
            factor = next;
        }
        return factor;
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

    // Relative to the first result: half of what may underflow, and the distance of another result.
    struct Comparison {
        double underflow, distance;
    };

    // x, which is also in `factor`, is the root to the power 2^(attempt - 1). The root itself is in
    // A^2's place, unless it is x. This compares root^(2^attempt + 1) with the first result.
    //
    // The distance is infinite if the result is too large for the dtype, or for these sums, or too
    // small for them.
    __device__ Comparison compare(int attempt, double *factor) {
        __syncthreads();
        multiply(factor, factor);
        if (attempt > 1) {
            __syncthreads();
            x_.each([&](double &, ptrdiff_t place) { factor[place] = a_squared_[place]; });
            __syncthreads();
        }
        SquareSum of_first, of_gap;
        multiply(factor, nullptr, [&](int tile, int i) {
            const double first = x_.aside(first_result_, tile, i);
            of_first.add(i, first), of_gap.add(i, x_.at[tile][i] - first);
        });
        double squares[2] = {of_first.total(), of_gap.total()};
        sum(squares);
        // The norm of an f32 matrix whose entries are all the least number.
        const double underflow = is_single_ ? n_ * 0x1p-149 : 0;
        double squared_scale = squares[0];
        if (is_single_) {
            const double least_scale = underflow / job_.tolerance;
            squared_scale = fmax(squared_scale, least_scale * least_scale);
        }
        const double inverse = rsqrt(squared_scale), distance = sqrt(squares[1]) * inverse;
        const bool is_in_range = squares[0] <= (is_single_ ? double{FLT_MAX} * FLT_MAX : DBL_MAX) &&
                                 squared_scale >= 1e-260;
        return {underflow * inverse / 2, is_in_range && !isnan(distance) ? distance : INFINITY};
    }

  public:
    __device__ Exponential(const fused_job &job, double *shared, double *workspace)
        : job_(job), n_(job.shape.n), is_single_(job.shape.type == KERNEL_F32),
          first_result_(reinterpret_cast<double2 *>(workspace)), right_(shared),
          a_(T::IS_ROOMY ? shared + T::ELEMENTS : workspace + T::ELEMENTS),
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
            LogSizes sizes = take_powers();
            bool is_settled = false;
            if (!attempt) {
                const double reach = exp2f(sizes.reach), norm = exp2f(sizes.norm);
                normal = normal_error(ROUNDOFF, reach);
                if (!(stored + normal <= ROUNDING_SHARE * tolerance && isfinite(norm)))
                    return false;
                // The first test is quick, and follows from the second.
                is_settled =
                    2 * sizes.norm_of_square + LOG_ROUNDOFF <= log_share + 3 &&
                    stored + worst_error(ROUNDOFF, norm, exp2f(sizes.norm_of_square), reach) <=
                        ROUNDING_SHARE * tolerance;
            }
            // Results that are compared get far less truncation, which would pass for rounding.
            // Only they may be nested, since worst_error is for Horner's rule.
            const float log_own_share = log_share - (attempt ? attempt + 1 : 0);
            const auto choose = [&](Scheme scheme) {
                return chooser_.choose(sizes, scheme, log_own_share - (is_settled ? 0 : 6),
                                       log_own_share);
            };
            const bool may_nest = T::IS_ROOMY && !is_settled;
            TaylorChoice choice = choose(may_nest ? Scheme::EITHER : Scheme::HORNER);
            if (!choice.blocks) return false;
            const bool is_nested = may_nest && choice.blocks == NESTED_BLOCKS;
            if (is_nested) {
                sizes.far_reach = fminf(sizes.reach, take_sixth_power());
                choice = choose(Scheme::NESTED); // the first choice still fits
            }
            const bool with_care =
                squarings_need_care(ROUNDOFF, choice.squarings + attempt, tolerance);
            if (!is_nested)
                evaluate(choice);
            else if constexpr (T::IS_ROOMY)
                evaluate_nested(choice.squarings, with_care ? 0 : 1);
            int remaining = choice.squarings;
            if (!is_nested || with_care) {
                if (with_care) remaining -= square_with_care(remaining);
                x_.add_to_diagonal(n_, 1);
                if (remaining || attempt) share(right_);
            }
            double *factor = square(remaining, right_, attempt > 0);
            if (!attempt) {
                squarings = choice.squarings;
                write(member);
                if (is_settled) return true;
                x_.set_aside(first_result_);
                continue;
            }
            if (attempt > 1) {
                x_.store(a_squared_);
                factor = square(attempt - 1, factor, true);
            }
            const Comparison found = compare(attempt, factor);
            farthest = fmax(farthest, found.distance);
            if (repetitions_suffice(attempt, farthest, tolerance))
                return stored + found.underflow + fmax(normal, REPETITION_MARGIN * farthest) <=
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
        int resident = 0;
        KERNEL_TRY(reserve_shared_from(80, kernel, tiling.SHARED_BYTES));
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
