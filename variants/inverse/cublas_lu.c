/* cuBLAS's batched LU, then its batched inverse, or else a solve for the identity. It takes every
 * case, so it is the safe default. */
#include "kernels/dense/elements.h"
#include "variants/common/cublas_batch.h"
#include "variants/inverse/statuses.h"

typedef struct state {
    cublas_batch batch;
    gt_operand factors;
    bool solves;
    device_rescue rescue;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    s->solves = param_is(plan, "then", "getrs");
    GT_TRY(cublas_batch_open(plan, batch_of(operands), &s->batch, error));
    GT_TRY(rescue_create(plan, operands, false, &s->rescue, error));
    return cublas_batch_alloc(plan, &s->batch, &operands[INVERSE_A], &s->factors, error);
}

static gt_status run_chunk(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const batch shape = batch_of(operands);
    void **factors = s->batch.pointers, **inverses = factors + shape.count;
    int *info = member(&operands[INVERSE_STATUS], 0);
    GT_TRY(device_copy(member(&s->factors, 0), member(operands, 0), gt_operand_bytes(operands),
                       s->batch.stream, error));
    GT_TRY(cublas_batch_point(&s->batch, shape.count,
                              (const gt_operand *[]){&s->factors, &operands[INVERSE_X], NULL},
                              error));
    GT_TRY(cublas_batch_factor(&s->batch, shape, factors, info, error));
    if (s->solves)
        GT_TRY_CUDA(identities_launch(dense_shape_of(shape), member(&operands[INVERSE_X], 0),
                                      s->batch.stream),
                    error);
    GT_TRY(s->solves ? cublas_batch_solve(&s->batch, shape, factors, shape.n, inverses, error)
                     : cublas_batch_invert(&s->batch, shape, factors, inverses, info, error));
    return inverse_finish(plan, &s->rescue, operands, error);
}

const gt_variant inverse_cublas_lu = {
    BUILT_IN_VARIANT,
    .name = "cublas-lu",
    .description = "cuBLAS getrfBatched, then getriBatched or getrsBatched",
    .kind = GT_VENDOR,
    .flags = GT_CAPTURABLE | GT_TAKES_SLICES,
    .params = PARAMS({"then", "the call that follows the factorisation", NAMES("getri", "getrs")}),
    .state_size = sizeof(state),
    .create = create,
    RUN_IN_CHUNKS(run_chunk),
};
