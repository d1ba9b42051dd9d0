#include "kernels/fit/objective.h"

#include "kernels/each.cuh"
#include "kernels/fit/teams.cuh"

namespace {

__global__ void open_windows(const __grid_constant__ fits f, window *out) {
    const window w = window_of_fit(Block{}, &f, blockIdx.x);
    if (threadIdx.x == 0) out[blockIdx.x] = w;
}

// Pinned memory is read and written a word to a thread, so that each is one transfer.
template <class Team>
__global__ void __launch_bounds__(Team::SIZE)
    answer_questions(const window *windows, const fit_question *questions, evaluation *answers) {
    __shared__ fit_question own;
    __shared__ evaluation found;
    for (int i = threadIdx.x; i < sizeof own / 8; i += Team::SIZE)
        reinterpret_cast<int64_t *>(&own)[i] =
            reinterpret_cast<const int64_t *>(questions + blockIdx.x)[i];
    Team::meet();
    const window w = windows[own.fit];
    const evaluation told = loss_answer(Team{}, &w, &own.asked);
    if (threadIdx.x == 0) found = told;
    Team::meet();
    for (int i = threadIdx.x; i < sizeof found / 8; i += Team::SIZE)
        reinterpret_cast<double *>(answers + blockIdx.x)[i] =
            reinterpret_cast<const double *>(&found)[i];
}

} // namespace

cudaError_t market_launch(fits f, cudaStream_t stream) {
    return launch_each(f.market ? f.rows : 0, stream,
                       [=] __device__(int64_t row) { f.market[row] = market_in_row(&f, row); });
}

cudaError_t windows_launch(fits f, window *out, cudaStream_t stream) {
    open_windows<<<f.count, Block::SIZE, 0, stream>>>(f, out);
    return cudaGetLastError();
}

cudaError_t answers_launch(const window *windows, const fit_question *questions, int64_t count,
                           evaluation *answers, cudaStream_t stream) {
    // With many questions the device is full anyway, and a warp's scan is the cheaper.
    if (count > 512)
        answer_questions<Warp><<<count, Warp::SIZE, 0, stream>>>(windows, questions, answers);
    else
        answer_questions<Block><<<count, Block::SIZE, 0, stream>>>(windows, questions, answers);
    return cudaGetLastError();
}
