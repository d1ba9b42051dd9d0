/* Kernels that a variant compiles for each candidate, with NVRTC. */
#ifndef GPUTUNE_COMPILE_H
#define GPUTUNE_COMPILE_H

#include <gputune/plan.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The same type as cudaKernel_t. */
typedef struct CUkern_st *gt_kernel;

/* For `create`. Compiles `source` for the current device, and gives its extern "C" kernel `name`,
 * which lasts as long as the plan. Each parameter is a macro in capitals: block=256 is -DBLOCK=256.
 * A failure is GT_FAILED, with the compiler's message. */
gt_status gt_plan_compile(gt_plan *plan, const char *source, const char *name, gt_kernel *out,
                          gt_error *error);

typedef struct gt_launch {
    unsigned grid[3], block[3]; /* a zero reads as 1 */
    size_t shared_bytes;
} gt_launch;

/* Launches on the plan's stream. `arguments` holds the address of each. */
gt_status gt_plan_launch(const gt_plan *plan, gt_kernel kernel, gt_launch shape, void **arguments,
                         gt_error *error);

/* What gt_plan_compile loads, for a compute capability such as 90; it needs no GPU. `*cubin` is for
 * free(). Results are cached in $GPUTUNE_CACHE, or else in gputune/ under $XDG_CACHE_HOME or
 * ~/.cache. The cache, and the results that a sweep stores for a variant that calls either function
 * in `create` or `prepare`, go stale when `source` or a file that it includes changes. */
gt_status gt_compile(const gt_candidate *candidate, const char *source, int capability,
                     void **cubin, gt_error *error);

#ifdef __cplusplus
}
#endif
#endif
