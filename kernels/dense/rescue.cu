#include "kernels/dense/rescue.h"

#include "kernels/occupancy.cuh"
#include "kernels/overlap.cuh"
#include "kernels/scalar.cuh"

#include <algorithm>

namespace {

constexpr int MOST_THREADS = 512;

// Few members are flagged as a rule, and every block costs a little even when none is.
constexpr int MOST_BLOCKS = 1024, MOST_BLOCKS_WITH_WORKSPACE = 32;

// Members are dealt to the blocks in turn, so that a run of flagged ones is spread over all.
template <kernel_type TYPE, bool IN_SHARED>
__global__ void __launch_bounds__(MOST_THREADS, 1) rescue(rescue_job job, char *workspace) {
    extern __shared__ __align__(16) char shared[];
    job.shape.type = TYPE; // which the compiler then knows
    void *memory = IN_SHARED ? shared : workspace + blockIdx.x * rescue_bytes(job.shape);
    const int64_t stride = gridDim.x, batch = job.shape.batch;
    await_kernel_before();
    for (int64_t first = blockIdx.x; first < batch; first += stride * blockDim.x) {
        const int64_t own = first + stride * threadIdx.x;
        const bool is_flagged = own < batch && job.statuses[own] != MEMBER_OK;
        if (!__syncthreads_or(is_flagged)) continue;
        for (unsigned turn = 0; turn < blockDim.x && first + stride * turn < batch; turn++)
            if (__syncthreads_or(is_flagged && threadIdx.x == turn))
                rescue_member(&job, first + stride * turn, memory);
    }
}

template <bool IN_SHARED> auto kernel_for(kernel_type type) {
    return type == KERNEL_F32   ? rescue<KERNEL_F32, IN_SHARED>
           : type == KERNEL_F64 ? rescue<KERNEL_F64, IN_SHARED>
           : type == KERNEL_C64 ? rescue<KERNEL_C64, IN_SHARED>
                                : rescue<KERNEL_C128, IN_SHARED>;
}

} // namespace

cudaError_t rescue_lay_out(dense_shape shape, rescue_layout *out) {
    const auto kernel = kernel_for<true>(shape.type);
    const size_t bytes = rescue_bytes(shape);
    size_t room = 0;
    KERNEL_TRY(shared_room(kernel, &room));
    *out = {MOST_BLOCKS_WITH_WORKSPACE, std::min<int>(ceil_div(4 * shape.n, 32) * 32, MOST_THREADS),
            0, 0, false};
    KERNEL_TRY(can_overlap(kernel, &out->overlaps));
    if (bytes <= room) {
        out->shared_bytes = bytes;
        KERNEL_TRY(reserve_shared(kernel, bytes));
        KERNEL_TRY(resident_blocks(kernel, out->threads, bytes, &out->blocks));
    }
    out->blocks = std::min<int64_t>(std::min(out->blocks, MOST_BLOCKS), shape.batch);
    if (bytes > room) out->workspace_bytes = out->blocks * bytes;
    return cudaSuccess;
}

cudaError_t rescue_launch(rescue_layout layout, rescue_job job, void *workspace,
                          cudaStream_t stream) {
    const kernel_type type = job.shape.type;
    return launch_overlapping(
        layout.overlaps, layout.shared_bytes ? kernel_for<true>(type) : kernel_for<false>(type),
        layout.blocks, layout.threads, layout.shared_bytes, stream, job,
        static_cast<char *>(workspace));
}
