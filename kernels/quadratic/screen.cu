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

// A crowded vector wastes this much of the screen, and each look but the first its share of that.
constexpr unsigned WHOLE_WASTE = 64;

// All that the product kept of one vector's bounds. The whole warp makes each call.
class Contenders {
  public:
    __device__ Contenders(const screen_forms &layout, int64_t place) : layout_(layout) {
        const screen_stage &stage = layout.stages[layout.bounds.stage];
        lists_ = 4 * stage.split.splits;
        leaders_ =
            static_cast<const Leaders *>(layout.bounds.partials) + (place - stage.first) * lists_;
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

// A warp computes the forms of a group from the matrices as given, and offers them to `best`.
template <class T>
__device__ inline void look_at_group(const forms &f, const T *w, int group, Best<RealOf<T>> &best) {
    const int size = f.d * f.d, first = group * GROUP,
              count = min(static_cast<int64_t>(GROUP), f.matrices - first);
    const T *q = static_cast<const T *>(f.q) + static_cast<int64_t>(first) * size;
    // The loop below would wait for memory several times over. Large groups would crowd L2.
    constexpr int LINE = 128, MOST_PREFETCHED = 32 << 10;
    const int bytes = count * size * static_cast<int>(sizeof(T));
    for (int at = threadIdx.x % 32 * LINE; at < bytes && bytes <= MOST_PREFETCHED; at += 32 * LINE)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(reinterpret_cast<const char *>(q) + at));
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

// Writes a vector's maximum and gives the looks that it took, or gives none if it is crowded. It
// starts with the highest bound, and then looks only at those that reach the best value so far. `w`
// has room for the vector.
template <class T>
__device__ inline int find_maximum(const forms &f, const screen_forms &layout, int place, T *w) {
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
    if (has_bounds && contenders.seem_crowded()) return 0;

    Best<R> best = Best<R>::none();
    int looks = 0;
    const auto look = [&](int group) { look_at_group(f, w, group, best), looks++; };
    // An empty place in a list has the bound -infinity, which must not reach it.
    const auto level = [&] {
        const float value = __double2float_rd(best.value * (scale * scale / BOUND_UNIT));
        return value == -INFINITY ? -FLT_MAX : value;
    };
    look(has_bounds ? contenders.highest_group() : 0);
    if (has_bounds && contenders.are_crowded(level())) return 0;
    if (has_bounds) contenders.each_other(level, look);
    if (threadIdx.x % 32 == 0) {
        static_cast<R *>(f.values)[vector] = best.value / static_cast<double>(down) / down;
        f.index[vector] = best.index;
    }
    return looks;
}

// Asking for only one block at a time frees the registers to keep many loads in flight.
template <class T>
__global__ void __launch_bounds__(32 * WARPS, 1)
    look_again(const __grid_constant__ forms f, const __grid_constant__ screen_forms layout) {
    __shared__ T scaled[WARPS][LARGEST_D];
    let_next_kernel_start();
    await_kernel_before();
    const int number = layout.bounds.stage, warp = threadIdx.x / 32;
    const screen_stage &stage = layout.stages[number];
    screen_tally &tally = *layout.bounds.tally;
    const auto pass_on = [&](int place) {
        layout.crowded[atomicAdd(&tally.crowded, 1)] = shuffled_vector(f, layout.bounds, place);
    };
    if (is_called_off(layout.bounds)) {
        const int64_t within = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
        if (within < stage.vectors) pass_on(stage.first + within);
        return;
    }
    const int within = blockIdx.x * WARPS + warp;
    if (within >= stage.vectors) return;
    const int looks = find_maximum(f, layout, stage.first + within, scaled[warp]);
    if (threadIdx.x % 32 != 0 || looks == 1) return;
    if (looks == 0) pass_on(stage.first + within);
    if (number == layout.stage_count - 1) return;
    const unsigned waste = looks == 0 ? WHOLE_WASTE : WHOLE_WASTE * (looks - 1) / layout.most_looks;
    if (atomicAdd(&tally.waste[number], waste) + waste > stage.most_waste)
        tally.last_stage = number + 1;
}

forms with_vectors(forms f, int64_t vectors) {
    f.vectors = vectors;
    return f;
}

template <class T>
cudaError_t launch_stage(const forms &f, screen_forms layout, int number, cudaStream_t stream) {
    const screen_stage &stage = layout.stages[number];
    layout.bounds.stage = number;
    tensor_forms part = layout.bounds;
    part.split = stage.split;
    part.packed_w =
        static_cast<char *>(part.packed_w) + int64_t{stage.first} * part.slabs * SLAB_ROW_BYTES;
    KERNEL_TRY(tensor_launch(with_vectors(f, stage.vectors), &part, stream));
    return launch_overlapping(part.overlaps, look_again<T>, ceil_div(stage.vectors, WARPS),
                              32 * WARPS, 0, stream, f, layout);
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

// Rough times in microseconds, fitted on an H100. A slower card has less to fear from launches.
struct Times {
    double product, packing; // unscreened
    double screen;           // the bounds, and one look at each vector
    double stage;            // its launches, and the wait for its slowest look

    Times(const forms &f, const tensor_forms &bounds) {
        constexpr double STEP = 27.5e-9; // of 16 FP16 terms, for one form
        const bool is_single = type_is_single(f.type);
        const double vectors = 128.0 * ceil_div(f.vectors, 128),
                     padded = static_cast<double>(bounds.split.vector_tiles) * bounds.tile_vectors,
                     form = STEP * (11 + (is_single ? 8 * pieces_of(f)
                                                    : 10 * ceil_div(packed_length(&f), 8)));
        product = form * vectors * f.matrices;
        stage = 10 + 0.012 * f.d * f.d;
        packing = 12 + 1.3e-4 * pieces_of(f) * f.matrices;
        screen = STEP * (15 + 4 * bounds.slabs) * padded * f.matrices +
                 form * f.vectors * GROUP * (is_single ? LOOK_COST_SINGLE : LOOK_COST_DOUBLE);
    }

    // The time over the unscreened product's, if `wasted` is added to it.
    double ratio(int stages, double wasted) const {
        return 1 + (20 + stage * stages + wasted) / (product + packing);
    }
};

// Adds the stage that ends at place `end`, and may waste `share` of its vectors.
cudaError_t add_stage(const forms &f, int end, double share, screen_forms *layout) {
    const screen_stage *last =
        layout->stage_count ? &layout->stages[layout->stage_count - 1] : nullptr;
    const int first = last ? last->first + last->vectors : 0;
    tensor_forms part = layout->bounds;
    KERNEL_TRY(tensor_lay_out(with_vectors(f, end - first), &part));
    layout->stages[layout->stage_count++] = {
        first, end - first, part.split, static_cast<unsigned>(share * WHOLE_WASTE * (end - first))};
    layout->bounds.partial_bytes = std::max(layout->bounds.partial_bytes, part.partial_bytes);
    return cudaSuccess;
}

// A pilot of one tile finds most inputs that are not worth screening. One that gets past it could
// waste all of the screen. Where that is too much, a middle stage must save nearly all of its share
// of the product before the rest is screened. It ends where its own waste, if it fails, is as large
// as the rest's less that saving.
cudaError_t plan_stages(const forms &f, screen_forms *layout) {
    constexpr double MOST_RATIO_AT_ONCE = 1.47, MIDDLE_WASTE = 1.0 / 16;
    tensor_forms &bounds = layout->bounds;
    const Times times(f, bounds);
    const int tile = bounds.tile_vectors, tiles = bounds.split.vector_tiles;
    bounds.partial_bytes = 0;
    // Bounds cost nearly half of the split product, but only an eighth of FP64's.
    if (tiles >= FEWEST_TILES_FOR_PILOT)
        KERNEL_TRY(add_stage(f, tile, type_is_single(f.type) ? 0.5 : 0.875, layout));
    const int pilots = layout->stage_count;
    layout->worst_ratio = times.ratio(pilots + 1, times.screen);
    if (layout->worst_ratio > MOST_RATIO_AT_ONCE && tiles > 1) {
        const double saving = (1 - MIDDLE_WASTE) * times.product,
                     even = times.screen / (times.screen + saving);
        const int end = std::clamp<int>(lround(even * tiles), pilots + 1, tiles - 1);
        KERNEL_TRY(add_stage(f, end * tile, MIDDLE_WASTE, layout));
        const double screened = static_cast<double>(end) / tiles,
                     vouched = static_cast<double>(end - pilots) / tiles;
        layout->worst_ratio = times.ratio(
            pilots + 2, std::max(screened * times.screen, times.screen - vouched * saving));
    }
    return add_stage(f, f.vectors, 1, layout);
}

} // namespace

cudaError_t screen_lay_out(forms f, int tile_vectors, screen_forms *layout) {
    *layout = {};
    tensor_forms &bounds = layout->bounds;
    bounds.way = TENSOR_BOUNDS;
    bounds.tile_vectors = tile_vectors;
    bounds.shuffle = golden_step(f.vectors);
    KERNEL_TRY(tensor_lay_out(f, &bounds));
    KERNEL_TRY(plan_stages(f, layout));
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
        for (int stage = 0; stage < layout->stage_count; stage++)
            KERNEL_TRY(launch_stage<T>(f, *layout, stage, stream));
        return launch_unscreened(f, *layout, stream);
    });
}
