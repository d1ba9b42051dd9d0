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

bool tiled_allows(const tiled_kernel *kernel, const gt_candidate *candidate);
gt_status tiled_create(const tiled_kernel *kernel, gt_plan *plan, const gt_operand *operands,
                       gt_error *error);
gt_step tiled_run;

/* For a file that defines `allows` and `create` from the two above. */
#define TILED_STEPS(state, run_step)                                                               \
    .kind = GT_CUSTOM, .flags = GT_CAPTURABLE, .params = tiled_params, .allows = allows,           \
    .state_size = sizeof(state), .create = create, .run = (run_step)
#define TILED_VARIANT TILED_STEPS(tiled_plan, tiled_run)
