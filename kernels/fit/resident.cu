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

// Apart from the loss, whose registers it would otherwise compete for.
__device__ __noinline__ inline void tell(search *s, const evaluation *told) {
    search_tell(s, told);
}

// What a pass gives its teams. Joining has a pass of its own because a fence in this kernel would
// keep the compiler from proving that a warp stays together, which slows every shuffle.
enum Pass { FITS, LATER_RUNS_OF_DIVIDED, JOINS };

__device__ inline int64_t items_in(Pass pass, const fits &f, const team_layout &layout) {
    if (pass == FITS) return f.count;
    return int64_t{layout.counters->divided} * (pass == JOINS ? 1 : LATER_RUNS);
}

__device__ inline divided_search *divided_of(Pass pass, int64_t item, const team_layout &layout) {
    return layout.divided + (pass == JOINS ? item : item / LATER_RUNS);
}

// A block is one team. Its first thread runs the optimiser.
template <class Team>
__global__ void __launch_bounds__(Team::SIZE, 512 / Team::SIZE)
    team_fits(const __grid_constant__ fits f, const __grid_constant__ team_layout layout,
              Pass pass) {
    extern __shared__ double values[];
    __shared__ search s;
    __shared__ window given;
    __shared__ evaluation told;
    __shared__ int64_t next;
    const window ready{values, nullptr, f.length, 0, 0, 0, 1, 0, 1};
    for (int64_t item = blockIdx.x; item < items_in(pass, f, layout); item = next) {
        const int64_t fit = pass == FITS ? item : divided_of(pass, item, layout)->fit;
        const window w = window_of_fit(Team{}, &f, fit);
        for (int t = threadIdx.x; t < f.length; t += Team::SIZE) values[t] = window_at(&w, t);
        if (threadIdx.x == 0) {
            given = w;
            search_start(&s, f.method, &w);
            if (pass == JOINS)
                divided_join(divided_of(pass, item, layout), &s);
            else if (pass == LATER_RUNS_OF_DIVIDED)
                divided_take(divided_of(pass, item, layout), item % LATER_RUNS, &s);
            else if (fit >= f.count - layout.most_divided)
                s.pause_after = 1;
        }
        for (Team::meet(); s.asked.wants != WANT_NOTHING; Team::meet()) {
            const evaluation found = loss_answer(Team{}, &ready, &s.asked);
            Team::meet();
            if (threadIdx.x == 0) told = found, tell(&s, &told);
        }
        if (threadIdx.x == 0) {
            if (!search_is_paused(&s))
                search_report(&s, &given, f.numbers + fit * FIT_NUMBERS,
                              f.integers + fit * FIT_INTEGERS);
            else if (pass == FITS)
                divided_open(layout.divided + atomicAdd(&layout.counters->divided, 1), fit, &s);
            else
                divided_post(divided_of(pass, item, layout), &s);
            next = gridDim.x + atomicAdd(&layout.counters->taken[pass], 1);
        }
        Team::meet();
    }
}

auto kernel_for(team_grid grid) { return grid.by_block ? team_fits<Block> : team_fits<Warp>; }

int threads_for(team_grid grid) { return grid.by_block ? Block::SIZE : Warp::SIZE; }

cudaError_t lay_out_grid(const fits &f, bool by_block, int64_t items, team_grid *grid) {
    const size_t bytes = f.length * sizeof(double);
    grid->by_block = by_block;
    KERNEL_TRY(reserve_shared(kernel_for(*grid), bytes));
    KERNEL_TRY(resident_blocks(kernel_for(*grid), threads_for(*grid), bytes, &grid->blocks));
    grid->blocks = std::min<int64_t>(grid->blocks, items);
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
    // Few windows of this length need their other starts, and a block is through with one sooner.
    constexpr int LONG_WINDOW = 1200;
    KERNEL_TRY(lay_out_grid(f, by_block, f.count, &layout->first));
    layout->most_divided = std::min(f.count, MOST_DIVIDED);
    return lay_out_grid(f, by_block || f.length >= LONG_WINDOW,
                        int64_t{LATER_RUNS} * layout->most_divided, &layout->later);
}

cudaError_t team_fits_launch(fits f, team_layout layout, cudaStream_t stream) {
    KERNEL_TRY(cudaMemsetAsync(layout.counters, 0, sizeof *layout.counters, stream));
    for (const Pass pass : {FITS, LATER_RUNS_OF_DIVIDED, JOINS}) {
        const team_grid grid = pass == FITS ? layout.first : layout.later;
        kernel_for(grid)<<<grid.blocks, threads_for(grid), f.length * sizeof(double), stream>>>(
            f, layout, pass);
        KERNEL_TRY(cudaGetLastError());
    }
    return cudaSuccess;
}
