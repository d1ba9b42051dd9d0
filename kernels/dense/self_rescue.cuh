// With a small tile, launching the second pass (rescue.h) would take as long as the first. So there
// a block rescues its own members before it ends.
#pragma once

#include "kernels/dense/rescue.h"
#include "kernels/dense/tiling.cuh"

enum class Rescued { INVERSE, DEFINITE_INVERSE, CHAIN };

// Out of line, so that it takes no registers from the first pass.
template <kernel_type TYPE, Rescued WHAT>
__device__ __noinline__ void rescue_own_members(const dense_job &first_pass, int members) {
    extern __shared__ __align__(16) unsigned char shared[];
    constexpr int INPUTS = WHAT == Rescued::CHAIN ? 4 : 1;
    const auto input = [&](int i) { return i < INPUTS ? first_pass.operands[i] : nullptr; };
    const rescue_job job = {{TYPE, first_pass.n, first_pass.batch},
                            WHAT == Rescued::DEFINITE_INVERSE,
                            input(0),
                            input(1),
                            input(2),
                            input(3),
                            first_pass.operands[INPUTS],
                            static_cast<int32_t *>(first_pass.operands[INPUTS + 1])};
    auto *memory = reinterpret_cast<complex_pair *>(shared);
    const int64_t first = static_cast<int64_t>(blockIdx.x) * members;
    for (int64_t member = first; member < first + members && member < job.shape.batch; member++) {
        // One thread reads the status for all, since the rescue changes it.
        if (!__syncthreads_or(threadIdx.x == 0 && job.statuses[member] != MEMBER_OK)) continue;
        if constexpr (WHAT == Rescued::CHAIN)
            rescue_chain(&job, member, memory);
        else
            rescue_inverse(&job, member, memory);
    }
}

// K's run returns true in the thread that flagged a member.
template <class K, class T, class L, Rescued WHAT> struct SelfRescuing : K {
    static constexpr bool RESCUES = L::TILE <= LARGEST_SELF_RESCUING_TILE;
    static constexpr kernel_type TYPE = TYPE_OF<T>;

    static size_t least_shared_bytes() { return RESCUES ? rescue_bytes({TYPE, L::TILE, 1}) : 0; }

    __device__ static void run(const dense_job &job, typename K::Shared &shared, Group group) {
        [[maybe_unused]] const bool flagged = K::run(job, shared, group);
        if constexpr (RESCUES)
            if (__syncthreads_or(flagged)) rescue_own_members<TYPE, WHAT>(job, L::GROUPS);
    }
};
