#include "variants/chain/library.h"

#include "kernels/dense/elements.h"
#include "kernels/dense/statuses.h"
#include "variants/common/cublas_product.h"
#include "variants/common/device.h"

gt_status library_chain_create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    library_chain *s = gt_plan_state(plan);
    s->plan = plan;
    GT_TRY(rescue_create(plan, operands, false, &s->rescue, error));
    GT_TRY(cublas_batch_open(plan, batch_of(operands), &s->batch, error));
    GT_TRY(cublas_batch_alloc(plan, &s->batch, &operands[CHAIN_A], &s->products, error));
    return cublas_batch_alloc(plan, &s->batch, &operands[CHAIN_Y], &s->w, error);
}

gt_status library_chain_begin(const library_chain *s, const gt_operand *operands, gt_error *error) {
    GT_TRY_CUDA(conjugates_launch(dense_shape_of(batch_of(operands)), member(&operands[CHAIN_Y], 0),
                                  member(&s->w, 0), s->batch.stream),
                error);
    return GT_OK;
}

gt_status library_chain_end(const library_chain *s, const gt_operand *operands, const gt_operand *w,
                            bool with_z, gt_error *error) {
    const chain_ending ending = {.factors = member(&s->products, 0),
                                 .w = member(w, 0),
                                 .a = member(&operands[CHAIN_A], 0),
                                 .b = member(&operands[CHAIN_B], 0),
                                 .x = member(&operands[CHAIN_X], 0),
                                 .y = member(&operands[CHAIN_Y], 0),
                                 .z = with_z ? member(&operands[CHAIN_Z], 0) : NULL,
                                 .statuses = member(&operands[CHAIN_STATUS], 0)};
    GT_TRY_CUDA(chain_end_launch(dense_shape_of(batch_of(operands)), ending, s->batch.stream),
                error);
    return rescue_run(s->plan, &s->rescue, operands, error);
}

gt_status library_chain_factor(const library_chain *s, const gt_operand *operands,
                               const gt_operand *second, gt_error *error) {
    const batch shape = batch_of(operands);
    /* The product goes first, so that the host queues the small steps while it runs. */
    GT_TRY(cublas_products(s->batch.handle, shape, member(&operands[CHAIN_A], 0),
                           member(&operands[CHAIN_B], 0), member(&s->products, 0), error));
    GT_TRY(library_chain_begin(s, operands, error));
    GT_TRY(cublas_batch_point(&s->batch, shape.count,
                              (const gt_operand *[]){&s->products, second, NULL}, error));
    return cublas_batch_factor(&s->batch, shape, s->batch.pointers,
                               member(&operands[CHAIN_STATUS], 0), error);
}
