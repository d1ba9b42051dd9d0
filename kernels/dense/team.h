/* For code that is written once for a team: a block of threads on the device, and one thread on the
 * host. Every thread of the team makes each call, and gets the same result. */
#pragma once

#ifdef __CUDA_ARCH__
#define FOR_TEAM(i, count)                                                                         \
    _Pragma("unroll 1") for (int i = threadIdx.x; i < (count); i += blockDim.x)
#define TEAM_BARRIER() __syncthreads()
#define TEAM_RAISE(largest, value) atomicMax(largest, value)
#else
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares i */
#define FOR_TEAM(i, count) for (int i = 0; (i) < (count); (i)++)
#define TEAM_BARRIER() (void)0
#define TEAM_RAISE(largest, value) (*(largest) = (value) > *(largest) ? (value) : *(largest))
#endif
