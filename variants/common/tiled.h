/* The plan of a variant that is one of our tiled kernels. Its parameters are `tile` and `threads`.
 */
#pragma once

#include "kernels/dense/tiling.h"
#include "variants/common/variant.h"

typedef struct tiled_plan {
    const tiled_kernel *kernel;
    square_tiling tiling;
} tiled_plan;

/* Every value that any kernel has; each kernel's constraint picks its own. */
extern const gt_param tiled_params[];

dense_job dense_job_of(const gt_plan *plan, const gt_operand *operands);

bool tiled_allows(const gt_candidate *candidate);
gt_step tiled_create, tiled_run;

#define TILED_STEPS(kernel, more_flags, state, create_step, run_step)                              \
    .kind = GT_CUSTOM, .flags = GT_CAPTURABLE | GT_TAKES_SLICES | (more_flags),                    \
    .params = tiled_params, .allows = tiled_allows, .state_size = sizeof(state),                   \
    .create = (create_step), .run = (run_step), .context = (void *)&(kernel)
#define TILED_VARIANT(kernel) TILED_STEPS(kernel, 0, tiled_plan, tiled_create, tiled_run)
