#include "variants/common/cublas_batch.h"

enum { MOST_MEMBERS = 32768 };

gt_status cublas_batch_open(gt_plan *plan, batch shape, cublas_batch *out, gt_error *error) {
    const int64_t within_offsets = INT32_MAX / (int64_t)matrix_bytes(shape);
    const int64_t most = within_offsets < MOST_MEMBERS ? within_offsets : MOST_MEMBERS;
    out->chunk = shape.count < most ? shape.count : most;
    out->stream = gt_plan_stream(plan);
    GT_TRY(device_alloc(plan, MOST_POINTER_LISTS * sizeof(void *) * (size_t)out->chunk,
                        &out->pointers, error));
    GT_TRY(device_alloc(plan, sizeof(int) * (size_t)(out->chunk * shape.n), &out->pivots, error));
    return cublas_open(plan, out->stream, &out->handle, error);
}

gt_status cublas_batch_alloc(gt_plan *plan, const cublas_batch *b, const gt_operand *like,
                             gt_operand *out, gt_error *error) {
    *out = *like;
    out->shape[0] = b->chunk;
    return device_alloc(plan, gt_operand_bytes(out), &out->data[GT_VALUES], error);
}

gt_status cublas_batch_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const cublas_batch *b = gt_plan_state(plan);
    const int count = gt_op_operand_count(gt_case_op(gt_plan_case(plan)));
    for (int64_t first = 0, left = operands->shape[0]; left > 0;
         first += b->chunk, left -= b->chunk) {
        gt_operand slices[GT_MAX_OPERANDS];
        for (int i = 0; i < count; i++) {
            slices[i] = operands[i];
            slices[i].shape[0] = left < b->chunk ? left : b->chunk;
            slices[i].data[GT_VALUES] = member(&operands[i], first);
        }
        GT_TRY(CONTEXT_OF(gt_step *, plan)(plan, slices, error));
    }
    return GT_OK;
}

gt_status cublas_batch_point(const cublas_batch *b, int64_t count,
                             const gt_operand *const *operands, gt_error *error) {
    pointer_lists lists = {0};
    for (; *operands && lists.count < MOST_POINTER_LISTS; operands++, lists.count++) {
        lists.base[lists.count] = member(*operands, 0);
        lists.stride[lists.count] =
            (size_t)(*operands)->strides[0] * gt_dtype_size((*operands)->dtype);
    }
    GT_TRY_CUDA(pointers_launch(lists, count, b->pointers, b->stream), error);
    return GT_OK;
}

gt_status cublas_batch_factor(const cublas_batch *b, batch shape, void *matrices, int *info,
                              gt_error *error) {
    const int n = shape.n, count = (int)shape.count;
    return CUBLAS_FOR_DTYPE(shape.dtype, getrfBatched, error, b->handle, n, matrices, n, b->pivots,
                            info, count);
}

gt_status cublas_batch_invert(const cublas_batch *b, batch shape, void *factors, void *inverses,
                              int *info, gt_error *error) {
    const int n = shape.n, count = (int)shape.count;
    return CUBLAS_FOR_DTYPE(shape.dtype, getriBatched, error, b->handle, n, factors, n, b->pivots,
                            inverses, n, info, count);
}

gt_status cublas_batch_solve(const cublas_batch *b, batch shape, void *factors, int columns,
                             void *right_sides, gt_error *error) {
    const int n = shape.n, count = (int)shape.count;
    int bad_argument = 0; /* on the host, unlike the other calls' info */
    GT_TRY(CUBLAS_FOR_DTYPE(shape.dtype, getrsBatched, error, b->handle, CUBLAS_OP_N, n, columns,
                            factors, n, b->pivots, right_sides, n, &bad_argument, count));
    return bad_argument
               ? GT_FAIL(error, GT_FAILED, "getrsBatched refuses its argument %d", -bad_argument)
               : GT_OK;
}
