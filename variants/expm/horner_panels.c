/* Our Horner's rule. It starts by following paths while the powers are sparse, keeps each panel in
 * L2 for the other steps, and holds the inner ones in FP32 where the tolerance allows. */
#include "variants/expm/sparse/horner.h"

static gt_status step(horner *h, const panel_step *work, int lane, gt_error *error) {
    GT_TRY_CUDA(panel_step_launch(*work, h->lanes[lane].stream), error);
    return GT_OK;
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const horner_style style = {.width = param_int(plan, "panel"),
                                .lanes = param_int(plan, "streams"),
                                .narrows = param_is(plan, "precision", "mixed"),
                                .starts_sparse = true,
                                .step = step};
    if (style.narrows && operands[EXPM_A].dtype == GT_F32)
        return GT_FAIL(error, GT_DECLINED, "there is nothing narrower than f32 to mix in");
    return horner_create(plan, operands, style, error);
}

/* More columns than this in flight crowd each other out of L2. */
static bool allows(const gt_candidate *candidate) {
    return gt_candidate_int(candidate, "panel") * gt_candidate_int(candidate, "streams") <= 256;
}

const gt_variant expm_horner_panels = {
    BUILT_IN_VARIANT,
    .name = "horner-panels",
    .description = "our Horner's rule for a sparse matrix, on panels that stay in L2",
    .kind = GT_CUSTOM,
    .flags = GT_BLOCKS_HOST,
    .params = PARAMS({"precision", "mixed holds the inner steps in FP32 where the tolerance allows",
                      NAMES("full", "mixed")},
                     {"panel", "columns at a time", NAMES("128", "64", "32")},
                     {"streams", "panels in flight", NAMES("1", "2", "3")}),
    .allows = allows,
    .state_size = sizeof(horner),
    .create = create,
    .run = horner_run,
};
