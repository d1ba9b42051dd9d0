#include "kernels/fit/resident.h"

#include "kernels/fit/teams.cuh"
#include "kernels/occupancy.cuh"

#include <algorithm>

namespace {

__global__ void thread_fits(const __grid_constant__ fits f) {
    const int64_t fit = static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (fit >= f.count) return;
    const window w = window_of_fit(Alone{}, &f, fit);
    search_through(Alone{}, f.method, &w, f.numbers + fit * FIT_NUMBERS,
                   f.integers + fit * FIT_INTEGERS);
}

// In the first pass an item is a fit. In the second it is one later run of a divided search.
struct Item {
    int64_t number, fit;
    divided_search *divided; // null in the first pass
    window given;
    search s;
};

// False once there are no more.
__device__ inline bool take(Item &item, int64_t number, const fits &f, const team_layout &layout,
                            int pass) {
    item.number = item.fit = number;
    item.divided = nullptr;
    if (pass == 0) return number < f.count;
    if (number >= int64_t{LATER_RUNS} * layout.counters->divided) return false;
    item.divided = layout.divided + number / LATER_RUNS;
    item.fit = item.divided->fit;
    return true;
}

__device__ __noinline__ inline void begin(Item &item, const fits &f, const team_layout &layout) {
    search_start(&item.s, f.method, &item.given);
    if (item.divided)
        divided_take(item.divided, item.number % LATER_RUNS, &item.s);
    else if (item.fit >= f.count - layout.most_divided)
        item.s.pause_after = 1;
}

// Apart from the loss, whose registers it would otherwise compete for. The team that finishes a
// divided search's last run joins them all.
__device__ __noinline__ inline void tell(Item &item, const evaluation *told) {
    search_tell(&item.s, told);
    if (!item.divided || item.s.asked.wants != WANT_NOTHING || !search_is_paused(&item.s)) return;
    divided_post(item.divided, &item.s);
    __threadfence();
    if (atomicAdd(&item.divided->finished, 1) + 1 < LATER_RUNS) return;
    __threadfence();
    search_start(&item.s, item.s.method, &item.given);
    divided_join(item.divided, &item.s);
}

__device__ inline void end(const Item &item, const fits &f, const team_layout &layout) {
    if (!search_is_paused(&item.s))
        search_report(&item.s, &item.given, f.numbers + item.fit * FIT_NUMBERS,
                      f.integers + item.fit * FIT_INTEGERS);
    else if (!item.divided)
        divided_open(layout.divided + atomicAdd(&layout.counters->divided, 1), item.fit, &item.s);
}

// A block is one team. Its first thread runs the optimiser.
template <class Team>
__global__ void __launch_bounds__(Team::SIZE, 512 / Team::SIZE)
    team_fits(const __grid_constant__ fits f, const __grid_constant__ team_layout layout,
              int pass) {
    extern __shared__ double values[];
    __shared__ Item item;
    __shared__ evaluation told;
    __shared__ bool has_item;
    const window ready{values, nullptr, f.length, 0, 0, 0, 1, 0, 1};
    if (threadIdx.x == 0) has_item = take(item, blockIdx.x, f, layout, pass);
    for (Team::meet(); has_item; Team::meet()) {
        const window w = window_of_fit(Team{}, &f, item.fit);
        for (int t = threadIdx.x; t < f.length; t += Team::SIZE) values[t] = window_at(&w, t);
        if (threadIdx.x == 0) item.given = w, begin(item, f, layout);
        for (Team::meet(); item.s.asked.wants != WANT_NOTHING; Team::meet()) {
            const evaluation found = loss_answer(Team{}, &ready, &item.s.asked);
            Team::meet();
            if (threadIdx.x == 0) told = found, tell(item, &told);
        }
        if (threadIdx.x != 0) continue;
        end(item, f, layout);
        has_item =
            take(item, gridDim.x + atomicAdd(&layout.counters->taken[pass], 1), f, layout, pass);
    }
}

auto kernel_for(team_pass pass) { return pass.by_block ? team_fits<Block> : team_fits<Warp>; }

int threads_for(team_pass pass) { return pass.by_block ? Block::SIZE : Warp::SIZE; }

cudaError_t lay_out_pass(const fits &f, bool by_block, int64_t items, team_pass *pass) {
    const size_t bytes = f.length * sizeof(double);
    pass->by_block = by_block;
    KERNEL_TRY(reserve_shared(kernel_for(*pass), bytes));
    KERNEL_TRY(resident_blocks(kernel_for(*pass), threads_for(*pass), bytes, &pass->blocks));
    pass->blocks = std::min<int64_t>(pass->blocks, items);
    return cudaSuccess;
}

} // namespace

cudaError_t thread_fits_launch(fits f, cudaStream_t stream) {
    thread_fits<<<ceil_div(f.count, 32), 32, 0, stream>>>(f);
    return cudaGetLastError();
}

cudaError_t team_fits_lay_out(fits f, bool by_block, team_layout *layout) {
    // Earlier fits than these have time for their own runs while the rest are made.
    constexpr int64_t MOST_DIVIDED = 32768;
    // Few windows of this length reach the second pass, and a block is through with one sooner.
    constexpr int LONG_WINDOW = 1200;
    // Most shorter windows need their other starts. If such fits fill the device, none is left
    // alone.
    constexpr int SHORT_WINDOW = 750;
    KERNEL_TRY(lay_out_pass(f, by_block, f.count, &layout->passes[0]));
    const bool all_are_busy = f.length < SHORT_WINDOW && f.count > layout->passes[0].blocks;
    layout->most_divided = all_are_busy ? 0 : std::min(f.count, MOST_DIVIDED);
    return lay_out_pass(f, by_block || f.length >= LONG_WINDOW,
                        int64_t{LATER_RUNS} * layout->most_divided, &layout->passes[1]);
}

cudaError_t team_fits_launch(fits f, team_layout layout, cudaStream_t stream) {
    KERNEL_TRY(cudaMemsetAsync(layout.counters, 0, sizeof *layout.counters, stream));
    for (int i = 0; i < (layout.most_divided ? 2 : 1); i++) {
        const team_pass pass = layout.passes[i];
        kernel_for(pass)<<<pass.blocks, threads_for(pass), f.length * sizeof(double), stream>>>(
            f, layout, i);
        KERNEL_TRY(cudaGetLastError());
    }
    return cudaSuccess;
}
