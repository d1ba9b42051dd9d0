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

// A block is one team. Its first thread runs the optimiser.
template <class Team>
__global__ void __launch_bounds__(Team::SIZE, 512 / Team::SIZE)
    team_fits(const __grid_constant__ fits f, unsigned long long *taken) {
    extern __shared__ double values[];
    __shared__ search s;
    __shared__ window given;
    __shared__ evaluation told;
    __shared__ int64_t next;
    const window ready{values, nullptr, f.length, 0, 0, 0, 1, 0, 1};
    for (int64_t fit = blockIdx.x; fit < f.count; fit = next) {
        const window w = window_of_fit(Team{}, &f, fit);
        for (int t = threadIdx.x; t < f.length; t += Team::SIZE) values[t] = window_at(&w, t);
        if (threadIdx.x == 0) given = w, search_start(&s, f.method, &w);
        for (Team::meet(); s.asked.wants != WANT_NOTHING; Team::meet()) {
            const evaluation found = loss_answer(Team{}, &ready, &s.asked);
            Team::meet();
            if (threadIdx.x == 0) told = found, tell(&s, &told);
        }
        if (threadIdx.x == 0) {
            search_report(&s, &given, f.numbers + fit * FIT_NUMBERS,
                          f.integers + fit * FIT_INTEGERS);
            next = gridDim.x + atomicAdd(taken, 1);
        }
        Team::meet();
    }
}

auto kernel_for(const team_layout &layout) {
    return layout.by_block ? team_fits<Block> : team_fits<Warp>;
}

int threads_for(const team_layout &layout) { return layout.by_block ? Block::SIZE : Warp::SIZE; }

} // namespace

cudaError_t thread_fits_launch(fits f, cudaStream_t stream) {
    thread_fits<<<ceil_div(f.count, 32), 32, 0, stream>>>(f);
    return cudaGetLastError();
}

cudaError_t team_fits_lay_out(fits f, team_layout *layout) {
    KERNEL_TRY(reserve_shared(kernel_for(*layout), f.length * sizeof(double)));
    KERNEL_TRY(resident_blocks(kernel_for(*layout), threads_for(*layout), f.length * sizeof(double),
                               &layout->blocks));
    layout->blocks = std::min<int64_t>(layout->blocks, f.count);
    return cudaSuccess;
}

cudaError_t team_fits_launch(fits f, team_layout layout, cudaStream_t stream) {
    KERNEL_TRY(cudaMemsetAsync(layout.taken, 0, sizeof *layout.taken, stream));
    kernel_for(layout)<<<layout.blocks, threads_for(layout), f.length * sizeof(double), stream>>>(
        f, layout.taken);
    return cudaGetLastError();
}
