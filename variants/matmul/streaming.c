/* Our kernel for up to 16 rows, as when a language model decodes. The time is then that of reading
 * B, which it does once, in one launch, with every multiprocessor loading from the start. */
#include "kernels/matmul/streaming.h"
#include "variants/common/device.h"
#include "variants/matmul/aligned.h"

/* With fewer blocks and longer lines than this, a few multiprocessors would do all the reading. */
enum { FEW_BLOCKS = 48, LONG_LINE_BYTES = 16 << 10 };

typedef struct state {
    aligned_factors factors;
    streaming_block block;
} state;

/* On an H100, the other combinations gain almost nothing over these six. */
static bool allows(const gt_candidate *candidate) {
    const int columns = gt_candidate_int(candidate, "columns"),
              stages = gt_candidate_int(candidate, "stages");
    return stages == 2 ? columns * gt_candidate_int(candidate, "warps") == 64
                       : stages == (columns == 8 ? 4 : 3);
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    matmul_product *p = &s->factors.given;
    GT_TRY(product_of_operands(gt_plan_case(plan), operands, p, error));
    if (p->m > STREAMING_MOST_ROWS || p->batch > STREAMING_LARGEST_BATCH)
        return GT_FAIL(error, GT_DECLINED, "it takes m up to %d, and a batch of up to %d",
                       STREAMING_MOST_ROWS, STREAMING_LARGEST_BATCH);
    s->block = (streaming_block){param_int(plan, "columns"), param_int(plan, "warps"),
                                 param_int(plan, "stages")};
    if (p->batch * pieces_of(p->n, s->block.columns) < FEW_BLOCKS &&
        p->k * matmul_input_size(p->type) > LONG_LINE_BYTES)
        return GT_FAIL(error, GT_DECLINED,
                       "it does not split k among blocks, and n is too small to fill the GPU");
    GT_TRY(device_fits(matmul_streaming_fits(p, s->block), error));
    return aligned_create(plan, &s->factors, error);
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    return aligned_prepare(plan, &s->factors, operands, error);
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
    .description = "reads B once, in one launch, for m up to 16",
    .kind = GT_CUSTOM,
    .flags = GT_CAPTURABLE,
    .params = PARAMS({"columns", "of C, for each block", NAMES("16", "8")},
                     {"warps", "in a block, which share k", NAMES("4", "8")},
                     {"stages", "of copies that each warp has in flight", NAMES("3", "4", "2")}),
    .allows = allows,
    .state_size = sizeof(state),
    .create = create,
    .prepare = prepare,
    .run = run,
};
