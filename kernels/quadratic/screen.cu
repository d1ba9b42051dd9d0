#include "kernels/quadratic/screen.h"

#include "kernels/occupancy.cuh"
#include "kernels/quadratic/bounds.cuh"

#include <algorithm>
#include <float.h>
#include <numeric>

namespace {

// Each vector has a warp.
constexpr int WARPS = 4;

// A second look at one form takes as long as about this many in the unscreened product.
constexpr int LOOK_COST_SINGLE = 400, LOOK_COST_DOUBLE = 200;

// A pilot needs this many tiles of vectors in all.
constexpr int FEWEST_TILES_FOR_PILOT = 4;

// All that the product kept of one vector's bounds. The whole warp makes each call.
class Contenders {
  public:
    __device__ Contenders(const screen_forms &layout, int64_t place) : layout_(layout) {
        const bool in_pilot = place < layout.pilot_vectors;
        lists_ = 4 * (in_pilot ? layout.pilot : layout.rest).splits;
        leaders_ = static_cast<const Leaders *>(layout.bounds.partials) +
                   (in_pilot ? place * lists_
                             : layout.pilot_bytes / sizeof(Leaders) +
                                   (place - layout.pilot_vectors) * lists_);
#pragma unroll 4
        for (int list = threadIdx.x % 32; list < lists_; list += 32)
            highest_.offer({leaders_[list].bounds[0], leaders_[list].groups[0]});
        highest_.gather_over_lanes<32>();
    }

    __device__ int highest_group() const { return highest_.index; }

    // Whether too many bounds reach `level`, or one does whose group was not kept.
    __device__ bool are_crowded(float level) const {
        int count = 0;
#pragma unroll 4
        for (int list = threadIdx.x % 32; list < lists_; list += 32) {
            const Leaders own = leaders_[list];
#pragma unroll
            for (int i = 0; i < KEPT; i++) count += own.bounds[i] >= level;
            if (own.bounds[KEPT] >= level) count += layout_.most_looks + 1;
        }
        return sum_over_lanes<32>(count) > layout_.most_looks;
    }

    // A guess that reads no matrix: the maximum is about one slack under the highest bound.
    __device__ bool seem_crowded() const {
        const float scale =
            over_lanes<GROUP>(layout_.bounds.q_scales[highest_.index * GROUP + threadIdx.x % GROUP],
                              [](float a, float b) { return fminf(a, b); });
        return are_crowded(highest_.value - screening_slack(layout_.bounds.slabs) * scale);
    }

    // Calls visit(group) for each but the highest whose bound reaches level(), which may rise.
    template <class Level, class Visit> __device__ void each_other(Level level, Visit visit) const {
        for (int first = 0; first < lists_; first += 32) {
            const int list = first + threadIdx.x % 32;
            const Leaders own = list < lists_ ? leaders_[list] : Leaders::none();
#pragma unroll
            for (int i = 0; i < KEPT; i++)
                for (unsigned due = __ballot_sync(~0U, own.bounds[i] >= level() &&
                                                           own.groups[i] != highest_.index);
                     due; due &= due - 1)
                    visit(__shfl_sync(~0U, own.groups[i], __ffs(due) - 1));
        }
    }

  private:
    const screen_forms &layout_;
    const Leaders *leaders_;
    int lists_;
    Best<float> highest_{-INFINITY, 0};
};

// The screen is called off once more than `most_crowded` of the pilot's vectors seem crowded.
__global__ void __launch_bounds__(32 * WARPS)
    judge_pilot(const __grid_constant__ screen_forms layout, int most_crowded) {
    let_next_kernel_start();
    await_kernel_before();
    const int place = blockIdx.x * WARPS + threadIdx.x / 32;
    screen_tally &tally = *layout.bounds.tally;
    if (layout.bounds.w_scales[place] != 0 && Contenders(layout, place).seem_crowded() &&
        threadIdx.x % 32 == 0 && atomicAdd(&tally.crowded_in_pilot, 1) == most_crowded)
        tally.is_called_off = true;
}

// A warp computes the forms of a group from the matrices as given, and offers them to `best`.
template <class T>
__device__ inline void look_at_group(const forms &f, const T *w, int group, Best<RealOf<T>> &best) {
    const int size = f.d * f.d, first = group * GROUP,
              count = min(static_cast<int64_t>(GROUP), f.matrices - first);
    const T *q = static_cast<const T *>(f.q) + static_cast<int64_t>(first) * size;
    RealOf<T> sums[GROUP] = {};
#pragma unroll 2
    for (int at = threadIdx.x % 32; at < size; at += 32) {
        int i, j;
        packed_place(f.d, true, at, &i, &j);
        const T outer = conjugate(w[i]) * w[j];
#pragma unroll
        for (int m = 0; m < GROUP; m++) {
            const T entry = __builtin_expect(m < count, true) ? q[m * size + at] : T{};
            add_product(sums[m], real_part(entry), real_part(outer));
            if (Parts<T>::COUNT == 2)
                add_product(sums[m], -imaginary_part(entry), imaginary_part(outer));
        }
    }
#pragma unroll
    for (int m = 0; m < GROUP; m++) {
        const RealOf<T> value = sum_over_lanes<32>(sums[m]);
        if (m < count) best.offer({value, first + m});
    }
}

// Writes a vector's maximum, or returns false if it is crowded. It starts with the highest bound,
// and then looks only at those that reach the best value so far. `w` has room for the vector.
template <class T>
__device__ inline bool find_maximum(const forms &f, const screen_forms &layout, int place, T *w) {
    using R = RealOf<T>;
    const int64_t vector = shuffled_vector(f, layout.bounds, place);
    const T *given = static_cast<const T *>(f.w) + vector * f.d;
    const R down = vector_scale(largest_part(given, f.d));
    for (int i = threadIdx.x % 32; i < f.d; i += 32) w[i] = given[i] * down;
    __syncwarp();
    // One over the norm of w. If that is zero, or not finite, the first matrix is as good as any.
    const double scale = layout.bounds.w_scales[place];
    const bool has_bounds = scale > 0;
    const Contenders contenders(layout, place);
    if (has_bounds && contenders.seem_crowded()) return false;

    Best<R> best = Best<R>::none();
    const auto look = [&](int group) { look_at_group(f, w, group, best); };
    // An empty place in a list has the bound -infinity, which must not reach it.
    const auto level = [&] {
        const float value = __double2float_rd(best.value * (scale * scale / BOUND_UNIT));
        return value == -INFINITY ? -FLT_MAX : value;
    };
    look(has_bounds ? contenders.highest_group() : 0);
    if (has_bounds && contenders.are_crowded(level())) return false;
    if (has_bounds) contenders.each_other(level, look);
    if (threadIdx.x % 32 == 0) {
        static_cast<R *>(f.values)[vector] = best.value / static_cast<double>(down) / down;
        f.index[vector] = best.index;
    }
    return true;
}

// Asking for only one block at a time frees the registers to keep many loads in flight.
template <class T>
__global__ void __launch_bounds__(32 * WARPS, 1)
    look_again(const __grid_constant__ forms f, const __grid_constant__ screen_forms layout) {
    __shared__ T scaled[WARPS][LARGEST_D];
    let_next_kernel_start();
    await_kernel_before();
    const int warp = threadIdx.x / 32, place = blockIdx.x * WARPS + warp;
    screen_tally &tally = *layout.bounds.tally;
    if (place >= f.vectors) return;
    if (tally.is_called_off) {
        if (threadIdx.x % 32 == 0) layout.crowded[place] = place;
        if (threadIdx.x == 0 && place == 0) tally.crowded = f.vectors;
    } else if (!find_maximum(f, layout, place, scaled[warp]) && threadIdx.x % 32 == 0) {
        layout.crowded[atomicAdd(&tally.crowded, 1)] = shuffled_vector(f, layout.bounds, place);
    }
}

forms with_vectors(forms f, int64_t vectors) {
    f.vectors = vectors;
    return f;
}

cudaError_t launch_bounds(const forms &f, const screen_forms &layout, cudaStream_t stream) {
    const int pilots = layout.pilot_vectors;
    tensor_forms part = layout.bounds;
    if (pilots > 0) {
        // Bounds cost nearly half of the split product, but only an eighth of FP64's.
        const int most_crowded = type_is_single(f.type) ? pilots / 2 : pilots - pilots / 8;
        part.split = layout.pilot;
        KERNEL_TRY(tensor_launch(with_vectors(f, pilots), &part, stream));
        KERNEL_TRY(launch_overlapping(part.overlaps, judge_pilot, pilots / WARPS, 32 * WARPS, 0,
                                      stream, layout, most_crowded));
    }
    part.split = layout.rest;
    part.packed_w = static_cast<char *>(part.packed_w) + pilots * part.slabs * SLAB_ROW_BYTES;
    part.partials = static_cast<char *>(part.partials) + layout.pilot_bytes;
    return tensor_launch(with_vectors(f, f.vectors - pilots), &part, stream);
}

cudaError_t launch_unscreened(const forms &f, screen_forms layout, cudaStream_t stream) {
    layout.split.choice = layout.fp64.choice = {&layout.bounds.tally->crowded, layout.crowded};
    layout.split.packed_q = layout.bounds.packed_q;
    layout.split.q_scales = layout.bounds.q_scales;
    return type_is_single(f.type) ? tensor_launch(f, &layout.split, stream)
                                  : fp64_launch(f, &layout.fp64, stream);
}

cudaError_t lay_out_unscreened(const forms &f, screen_forms *layout) {
    if (!type_is_single(f.type)) return fp64_lay_out(f, &layout->fp64);
    layout->split.way = TENSOR_SPLIT_CHOSEN;
    layout->split.tile_vectors = f.vectors > 128 && pieces_of(f) <= SLABS_A_SUM ? 256 : 128;
    return tensor_lay_out(f, &layout->split);
}

// As many looks as take the time of a vector's share of the unscreened product. A warp makes its
// looks one by one, so with too few vectors to fill the device they cost more. A few are always
// allowed, since the unscreened product takes some time even for one vector.
cudaError_t count_looks(const forms &f, int *looks) {
    constexpr int FEWEST = 3, WARPS_TO_FILL = 16;
    int processors = 0;
    KERNEL_TRY(device_attribute(cudaDevAttrMultiProcessorCount, &processors));
    const double filled =
        std::min(1.0, static_cast<double>(f.vectors) / (WARPS_TO_FILL * processors));
    const int cost = GROUP * (type_is_single(f.type) ? LOOK_COST_SINGLE : LOOK_COST_DOUBLE);
    *looks = std::max(FEWEST, static_cast<int>(filled * f.matrices / cost));
    return cudaSuccess;
}

// A step that visits every vector once. The golden ratio spreads its first visits evenly, so the
// pilot is a fair sample whether the vectors are sorted or repeat a pattern.
int golden_step(int vectors) {
    int step = vectors * 0.6180339887;
    while (std::gcd(step, vectors) != 1) step++;
    return step;
}

} // namespace

cudaError_t screen_lay_out(forms f, int tile_vectors, screen_forms *layout) {
    *layout = {};
    tensor_forms &bounds = layout->bounds;
    bounds.way = TENSOR_BOUNDS;
    bounds.tile_vectors = tile_vectors;
    bounds.shuffle = golden_step(f.vectors);
    KERNEL_TRY(tensor_lay_out(f, &bounds));
    tensor_forms part = bounds;
    if (bounds.split.vector_tiles >= FEWEST_TILES_FOR_PILOT) {
        layout->pilot_vectors = tile_vectors;
        KERNEL_TRY(tensor_lay_out(with_vectors(f, tile_vectors), &part));
        layout->pilot = part.split;
        layout->pilot_bytes = part.partial_bytes;
        KERNEL_TRY(tensor_lay_out(with_vectors(f, f.vectors - tile_vectors), &part));
    }
    layout->rest = part.split;
    bounds.partial_bytes = layout->pilot_bytes + part.partial_bytes;
    KERNEL_TRY(count_looks(f, &layout->most_looks));
    return lay_out_unscreened(f, layout);
}

cudaError_t screen_prepare(forms f, const screen_forms *layout, cudaStream_t stream) {
    if (!type_is_single(f.type)) KERNEL_TRY(fp64_prepare(f, &layout->fp64, stream));
    return for_type(f.type, [&](auto element) {
        return launch_packing<decltype(element), true, TENSOR_BOUNDS>(f, layout->bounds, stream);
    });
}

cudaError_t screen_launch(forms f, const screen_forms *layout, cudaStream_t stream) {
    return for_type(f.type, [&](auto element) {
        using T = decltype(element);
        KERNEL_TRY((launch_packing<T, false, TENSOR_BOUNDS>(f, layout->bounds, stream)));
        KERNEL_TRY(launch_bounds(f, *layout, stream));
        KERNEL_TRY(launch_overlapping(layout->bounds.overlaps, look_again<T>,
                                      ceil_div(f.vectors, WARPS), 32 * WARPS, 0, stream, f,
                                      *layout));
        return launch_unscreened(f, *layout, stream);
    });
}
