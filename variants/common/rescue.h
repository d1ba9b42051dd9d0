/* The last step of every variant of inverse and chain: a second look at the members that it
 * doubted. See kernels/dense/singular.h. */
#pragma once

#include "kernels/dense/rescue.h"
#include "variants/common/tiled.h"

typedef struct device_rescue {
    rescue_layout layout;
    void *workspace;
    bool definite;
} device_rescue;

/* `operands` are those of the plan's operation, which is either of the two. With `definite`, a
 * member that is not stays flagged. */
rescue_job rescue_job_of(const gt_plan *plan, const gt_operand *operands, bool definite);

gt_status rescue_create(gt_plan *plan, const gt_operand *operands, bool definite,
                        device_rescue *out, gt_error *error);

/* The operands may be a part of the batch. */
gt_status rescue_run(const gt_plan *plan, const device_rescue *rescue, const gt_operand *operands,
                     gt_error *error);

/* The plan of a tiled kernel that a rescue follows, unless its tile is so small that it does its
 * own. */
typedef struct rescued_plan {
    tiled_plan tiled;
    device_rescue rescue;
} rescued_plan;

gt_status rescued_create_as(gt_plan *plan, const gt_operand *operands, bool definite,
                            gt_error *error);
gt_step rescued_create, rescued_run;

#define RESCUED_VARIANT(kernel)                                                                    \
    TILED_STEPS(kernel, GT_WRITES_ONCE, rescued_plan, rescued_create, rescued_run)
