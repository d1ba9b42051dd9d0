/* Our packed product in the dtype's own precision. The maxima come from the registers, so the table
 * is never written. */
#include "kernels/quadratic/fused.h"
#include "variants/quadform/quadform.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    fused_forms *s = gt_plan_state(plan);
    GT_TRY(device_fits(fused_lay_out(forms_of(operands), s), error));
    GT_TRY(device_alloc(plan, s->q_bytes, &s->packed_q, error));
    GT_TRY(device_zeros(plan, s->w_bytes, &s->packed_w, error));
    GT_TRY(device_alloc(plan, s->undo_bytes, &s->undo, error));
    GT_TRY(device_alloc(plan, s->partial_bytes, &s->partials, error));
    return device_zeros(plan, s->counter_bytes, &s->counters, error);
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    GT_TRY_CUDA(fused_prepare(forms_of(operands), gt_plan_state(plan), gt_plan_stream(plan)),
                error);
    return GT_OK;
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    GT_TRY_CUDA(fused_launch(forms_of(operands), gt_plan_state(plan), gt_plan_stream(plan)), error);
    return GT_OK;
}

const gt_variant quadform_fused = {
    BUILT_IN_VARIANT,
    .name = "fused",
    .description = "our packed product, with the maximum fused into it",
    .kind = GT_CUSTOM,
    .flags = GT_CAPTURABLE,
    .state_size = sizeof(fused_forms),
    .create = create,
    .prepare = prepare,
    .run = run,
};
