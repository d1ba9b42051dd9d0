/* A team is the threads that share one fit: one on the CPU, and one, a warp or a block on the
 * device. A function that is marked TEAM_FUNCTION and takes a `Team` is compiled for each, and
 * every member calls it.
 *
 *   team_rank, team_size  which member this is, of how many
 *   team_sum              replaces each value with its sum over the team
 *   team_shift            replaces each with that of the member `distance` before, or zero if
 *                         there is none
 */
#pragma once

#include "kernels/launch.h"

#include <math.h>

enum { MOST_TEAM_VALUES = 32 };

#ifdef __CUDACC__
#define TEAM_FUNCTION template <class Team> __device__ __forceinline__
#else
#define TEAM_FUNCTION __attribute__((always_inline)) static inline
#endif

/* Arrays stay in registers only if their loops are unrolled. */
#if defined(__CUDA_ARCH__)
#define UNROLLED _Pragma("unroll")
#elif defined(__CUDACC__) || defined(__clang__)
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 32")
#endif

typedef struct Alone {
    char unused;
} Alone;

#ifndef __CUDACC__
typedef Alone Team;
#endif

KERNEL_INLINE int team_rank(Alone team) { return (void)team, 0; }
KERNEL_INLINE int team_size(Alone team) { return (void)team, 1; }
KERNEL_INLINE void team_sum(Alone team, const double *values, int count) {
    (void)team, (void)values, (void)count;
}
KERNEL_INLINE void team_shift(Alone team, double *values, int count, int distance) {
    (void)team, (void)distance;
    for (int i = 0; i < count; i++) values[i] = 0;
}
