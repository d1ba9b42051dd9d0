/* Our packed product on tensor cores, as accurate as the dtype. Screening does the least work on a
 * large case, and declines a small one, where its launches cost too much. */
#include "kernels/quadratic/screen.h"
#include "variants/quadform/quadform.h"

typedef struct state {
    enum { HALVES, FP64, SCREEN } way;
    union {
        tensor_forms halves;
        fp64_forms fp64;
        screen_forms screen;
    };
} state;

/* All but the matrices, which two products may share. */
static gt_status allocate_for_vectors(gt_plan *plan, tensor_forms *s, gt_error *error) {
    GT_TRY(device_alloc(plan, s->w_bytes, &s->packed_w, error));
    GT_TRY(device_alloc(plan, s->w_scale_bytes, &s->w_scales, error));
    GT_TRY(device_alloc(plan, s->partial_bytes, &s->partials, error));
    return device_zeros(plan, s->counter_bytes, &s->counters, error);
}

static gt_status allocate_halves(gt_plan *plan, tensor_forms *s, gt_error *error) {
    GT_TRY(device_alloc(plan, s->q_bytes, &s->packed_q, error));
    GT_TRY(device_alloc(plan, s->q_scale_bytes, &s->q_scales, error));
    return allocate_for_vectors(plan, s, error);
}

static gt_status allocate_fp64(gt_plan *plan, fp64_forms *s, gt_error *error) {
    GT_TRY(device_alloc(plan, s->q_bytes, &s->packed_q, error));
    GT_TRY(device_zeros(plan, s->w_bytes, &s->packed_w, error));
    GT_TRY(device_alloc(plan, s->undo_bytes, &s->undo, error));
    GT_TRY(device_alloc(plan, s->partial_bytes, &s->partials, error));
    return device_zeros(plan, s->counter_bytes, &s->counters, error);
}

static gt_status create_halves(gt_plan *plan, forms f, tensor_forms *s, gt_error *error) {
    if (!type_is_single(f.type)) return GT_FAIL(error, GT_DECLINED, "it is for single precision");
    *s = (tensor_forms){.way = param_is(plan, "way", "split") ? TENSOR_SPLIT : TENSOR_SPLIT_ALONE,
                        .tile_vectors = param_int(plan, "tile")};
    const cudaError_t answer = tensor_lay_out(f, s);
    if (answer == cudaErrorInvalidValue)
        return GT_FAIL(error, GT_DECLINED,
                       "the sums are too long for this tile to keep them accurate");
    if (answer == cudaErrorCooperativeLaunchTooLarge)
        return GT_FAIL(error, GT_DECLINED, "the case is too large for a single launch");
    GT_TRY(device_fits(answer, error));
    return allocate_halves(plan, s, error);
}

static gt_status create_fp64(gt_plan *plan, forms f, fp64_forms *s, gt_error *error) {
    if (type_is_single(f.type)) return GT_FAIL(error, GT_DECLINED, "it is for double precision");
    *s = (fp64_forms){0};
    GT_TRY(device_fits(fp64_lay_out(f, s), error));
    return allocate_fp64(plan, s, error);
}

static gt_status create_screen(gt_plan *plan, forms f, screen_forms *s, gt_error *error) {
    if (f.wants_table) return GT_FAIL(error, GT_DECLINED, "screening gives only the maxima");
    GT_TRY(device_fits(screen_lay_out(f, param_int(plan, "tile"), s), error));
    if (s->worst_ratio > CONTEXT_OF(double, plan))
        return GT_FAIL(error, GT_DECLINED,
                       "the case is too small, or its rows too short: on matrices that are nearly "
                       "alike, screening could take over 1.5 times as long as the whole product");
    GT_TRY(allocate_halves(plan, &s->bounds, error));
    GT_TRY(device_alloc(plan, sizeof *s->bounds.tally, &s->bounds.tally, error));
    GT_TRY(device_alloc(plan, (size_t)f.vectors * sizeof *s->crowded, &s->crowded, error));
    return type_is_single(f.type) ? allocate_for_vectors(plan, &s->split, error)
                                  : allocate_fp64(plan, &s->fp64, error);
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    const forms f = forms_of(operands);
    s->way = param_is(plan, "way", "screen") ? SCREEN
             : param_is(plan, "way", "fp64") ? FP64
                                             : HALVES;
    return s->way == SCREEN ? create_screen(plan, f, &s->screen, error)
           : s->way == FP64 ? create_fp64(plan, f, &s->fp64, error)
                            : create_halves(plan, f, &s->halves, error);
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const forms f = forms_of(operands);
    cudaStream_t stream = gt_plan_stream(plan);
    GT_TRY_CUDA(s->way == SCREEN ? screen_prepare(f, &s->screen, stream)
                : s->way == FP64 ? fp64_prepare(f, &s->fp64, stream)
                                 : tensor_prepare(f, &s->halves, stream),
                error);
    return GT_OK;
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const forms f = forms_of(operands);
    cudaStream_t stream = gt_plan_stream(plan);
    GT_TRY_CUDA(s->way == SCREEN ? screen_launch(f, &s->screen, stream)
                : s->way == FP64 ? fp64_launch(f, &s->fp64, stream)
                                 : tensor_launch(f, &s->halves, stream),
                error);
    return GT_OK;
}

static bool allows(const gt_candidate *candidate) {
    return gt_candidate_int(candidate, "tile") == 128 ||
           gt_candidate_is(candidate, "way", "split") ||
           gt_candidate_is(candidate, "way", "screen");
}

const gt_variant quadform_tensor = {
    BUILT_IN_VARIANT,
    .name = "tensor",
    .description = "our packed product on tensor cores, at the dtype's accuracy",
    .kind = GT_CUSTOM,
    .flags = GT_CAPTURABLE,
    .params = PARAMS({"way",
                      "three FP16 products; those in a single launch; one and a second look at the "
                      "leaders; or one in FP64",
                      NAMES("split", "single", "screen", "fp64")},
                     {"tile", "vectors in a block", NAMES("128", "256")}),
    .allows = allows,
    .state_size = sizeof(state),
    .create = create,
    .prepare = prepare,
    .run = run,
    CONTEXT(double, SCREEN_MOST_RATIO),
};
