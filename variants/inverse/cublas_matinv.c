/* cuBLAS's one-call inverse, which needs no copy of the input. It stops at n = 32. */
#include "variants/common/cublas_batch.h"
#include "variants/inverse/statuses.h"

enum { LARGEST_N = 32 };

typedef struct state {
    cublas_batch batch;
    device_rescue rescue;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    if (batch_of(operands).n > LARGEST_N)
        return GT_FAIL(error, GT_DECLINED, "matinvBatched stops at n=%d", LARGEST_N);
    GT_TRY(rescue_create(plan, operands, false, &s->rescue, error));
    return cublas_batch_open(plan, batch_of(operands), &s->batch, error);
}

static gt_status run_chunk(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const cublas_batch *b = &s->batch;
    const batch shape = batch_of(operands);
    const int n = shape.n, count = (int)shape.count;
    void *in = b->pointers, *out = b->pointers + count;
    int *info = member(&operands[INVERSE_STATUS], 0);
    GT_TRY(cublas_batch_point(
        b, count, (const gt_operand *[]){&operands[INVERSE_A], &operands[INVERSE_X], NULL}, error));
    GT_TRY(CUBLAS_FOR_DTYPE(shape.dtype, matinvBatched, error, b->handle, n, in, n, out, n, info,
                            count));
    return inverse_finish(plan, &s->rescue, operands, error);
}

const gt_variant inverse_cublas_matinv = {
    BUILT_IN_VARIANT,
    .name = "cublas-matinv",
    .description = "cuBLAS matinvBatched",
    .kind = GT_VENDOR,
    .flags = GT_CAPTURABLE | GT_TAKES_SLICES,
    .state_size = sizeof(state),
    .create = create,
    RUN_IN_CHUNKS(run_chunk),
};
