/* Our kernel for 16-bit floats in rows that do not start on 16 bytes. It reads A and B where they
 * are, so it has nothing to prepare, and takes one launch where `ragged` takes several. */
#include "kernels/matmul/unaligned.h"
#include "variants/common/device.h"
#include "variants/matmul/matmul.h"

/* With fewer blocks and a longer k than this, a few multiprocessors would do all the reading. */
enum { FEW_BLOCKS = 48, LONG_K = 2048 };

typedef struct state {
    matmul_product product;
    unaligned_layout layout;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    const matmul_product *p = &s->product;
    GT_TRY(product_of_operands(gt_plan_case(plan), operands, &s->product, error));
    if ((p->type != MATMUL_F16 && p->type != MATMUL_BF16) || p->batch > UNALIGNED_LARGEST_BATCH)
        return GT_FAIL(error, GT_DECLINED, "it takes f16 and bf16, and a batch of up to %d",
                       UNALIGNED_LARGEST_BATCH);
    if (product_is_aligned(p)) return GT_FAIL(error, GT_DECLINED, "every row is aligned already");
    GT_TRY(device_fits(matmul_unaligned_lay_out(p, &s->layout), error));
    if (p->batch * s->layout.blocks < FEW_BLOCKS && p->k > LONG_K)
        return GT_FAIL(error, GT_DECLINED,
                       "it does not split k among blocks, and C is too small to fill the GPU");
    return GT_OK;
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const matmul_product p = product_at(s->product, operands);
    GT_TRY_CUDA(matmul_unaligned_launch(&p, s->layout, gt_plan_stream(plan)), error);
    return GT_OK;
}

const gt_variant matmul_unaligned = {
    BUILT_IN_VARIANT,
    .name = "unaligned",
    .description = "one launch on the tensor cores, for f16 and bf16 in misaligned rows",
    .kind = GT_CUSTOM,
    .flags = GT_CAPTURABLE,
    .state_size = sizeof(state),
    .create = create,
    .run = run,
};
