/* Our packed product on tensor cores, as accurate as FP32. Screening does a third of the split's
 * work, but has one more launch, and slows down if many matrices come within 0.1% of a maximum. */
#include "kernels/quadratic/tensor.h"
#include "variants/quadform/quadform.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    tensor_forms *s = gt_plan_state(plan);
    const forms f = forms_of(operands);
    *s = (tensor_forms){.way = param_is(plan, "way", "screen")  ? TENSOR_SCREEN
                               : param_is(plan, "way", "split") ? TENSOR_SPLIT
                                                                : TENSOR_SPLIT_ALONE,
                        .tile_vectors = param_int(plan, "tile")};
    if (!gt_dtype_is_single(operands->dtype))
        return GT_FAIL(error, GT_DECLINED, "it is for single precision");
    if (s->way == TENSOR_SCREEN && f.wants_table)
        return GT_FAIL(error, GT_DECLINED, "screening gives only the maxima");
    const cudaError_t answer = tensor_lay_out(f, s);
    if (answer == cudaErrorInvalidValue)
        return GT_FAIL(error, GT_DECLINED,
                       "the sums are too long for this tile to keep them accurate");
    if (answer == cudaErrorCooperativeLaunchTooLarge)
        return GT_FAIL(error, GT_DECLINED, "the case is too large for a single launch");
    GT_TRY(device_fits(answer, error));
    GT_TRY(device_alloc(plan, s->q_bytes, &s->packed_q, error));
    GT_TRY(device_alloc(plan, s->w_bytes, &s->packed_w, error));
    GT_TRY(device_alloc(plan, s->q_scale_bytes, &s->q_scales, error));
    GT_TRY(device_alloc(plan, s->w_scale_bytes, &s->w_scales, error));
    GT_TRY(device_alloc(plan, s->partial_bytes, &s->partials, error));
    return device_zeros(plan, s->counter_bytes, &s->counters, error);
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    GT_TRY_CUDA(tensor_prepare(forms_of(operands), gt_plan_state(plan), gt_plan_stream(plan)),
                error);
    return GT_OK;
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    GT_TRY_CUDA(tensor_launch(forms_of(operands), gt_plan_state(plan), gt_plan_stream(plan)),
                error);
    return GT_OK;
}

static bool allows(const gt_candidate *candidate) {
    return !gt_candidate_is(candidate, "way", "single") ||
           gt_candidate_int(candidate, "tile") == 128;
}

const gt_variant quadform_tensor = {
    BUILT_IN_VARIANT,
    .name = "tensor",
    .description = "our packed product on tensor cores, at FP32's accuracy",
    .kind = GT_CUSTOM,
    .flags = GT_CAPTURABLE,
    .params = PARAMS(
        {"way",
         "three FP16 products; those in a single launch; or one and a second look at the leaders",
         NAMES("split", "single", "screen")},
        {"tile", "vectors in a block", NAMES("128", "256")}),
    .allows = allows,
    .state_size = sizeof(tensor_forms),
    .create = create,
    .prepare = prepare,
    .run = run,
};
