/* Our kernel for up to 16 rows, as when a language model decodes. The time is then that of reading
 * B, which it does once, in one launch, with every multiprocessor loading from the start. */
#include "kernels/matmul/streaming.h"
#include "variants/common/device.h"
#include "variants/matmul/aligned.h"

typedef struct state {
    aligned_factors factors;
    streaming_block block;
    void *packed;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    matmul_product *p = &s->factors.given;
    GT_TRY(product_of_operands(gt_plan_case(plan), operands, p, error));
    if (p->m > STREAMING_MOST_ROWS || p->batch > STREAMING_LARGEST_BATCH)
        return GT_FAIL(error, GT_DECLINED, "it takes m up to %d, and a batch of up to %d",
                       STREAMING_MOST_ROWS, STREAMING_LARGEST_BATCH);
    s->block = (streaming_block){param_int(plan, "columns"), param_int(plan, "warps"),
                                 param_is(plan, "weights", "packed")};
    GT_TRY(device_fits(matmul_streaming_fits(p, s->block), error));
    GT_TRY(aligned_create(plan, &s->factors, error));
    if (!s->block.is_packed) return GT_OK;
    return device_alloc(plan, matmul_streaming_packed_bytes(&s->factors.product), &s->packed,
                        error);
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    matmul_product *p = &s->factors.product;
    GT_TRY(aligned_prepare(plan, &s->factors, operands, error));
    if (!s->block.is_packed) return GT_OK;
    GT_TRY_CUDA(matmul_streaming_pack_launch(p, s->packed, gt_plan_stream(plan)), error);
    p->b.values = s->packed;
    return GT_OK;
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    matmul_product p;
    GT_TRY(aligned_product(plan, &s->factors, operands, &p, error));
    GT_TRY_CUDA(matmul_streaming_launch(&p, s->block, gt_plan_stream(plan)), error);
    return GT_OK;
}

const gt_variant matmul_streaming = {
    BUILT_IN_VARIANT,
    .name = "streaming",
    .description = "reads B once, straight into the tensor cores, for m up to 16",
    .kind = GT_CUSTOM,
    .flags = GT_CAPTURABLE,
    .params =
        PARAMS({"weights", "whether B is read as it is, or from a copy in the order of the loads",
                NAMES("plain", "packed")},
               {"columns", "of C, for each block", NAMES("16", "8", "32")},
               {"warps", "in a block, which share k", NAMES("8", "4", "16")}),
    .state_size = sizeof(state),
    .create = create,
    .prepare = prepare,
    .run = run,
};
