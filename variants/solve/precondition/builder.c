#include "variants/solve/precondition/builder.h"

#include "kernels/sparse/product.h"
#include "kernels/sparse/transpose.h"
#include "variants/common/device.h"
#include "variants/common/scan.h"

#include <math.h>
#include <string.h>

enum { ALIGNMENT = 256, SMALLEST_POOL = 1 << 20 };

gt_status builder_create(gt_plan *plan, const gt_operand *a, double kept, double passing,
                         builder *out, gt_error *error) {
    *out = (builder){.plan = plan, .dtype = a->dtype};
    for (lifetime which = KEPT; which < LIFETIMES; which++) {
        pool *whole = &out->whole[which];
        whole->left = SMALLEST_POOL +
                      (size_t)((which == KEPT ? kept : passing) * (double)gt_operand_bytes(a));
        GT_TRY(device_alloc(plan, whole->left, &whole->at, error));
    }
    return scan_create(plan, a->shape[0], &out->scan, error);
}

void builder_clear(builder *b, lifetime which) { b->rest[which] = b->whole[which]; }

gt_status builder_take(builder *b, lifetime which, size_t bytes, void *pointer, gt_error *error) {
    pool *rest = &b->rest[which];
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (bytes > rest->left) return device_alloc(b->plan, bytes, pointer, error);
    memcpy(pointer, &rest->at, sizeof rest->at);
    *rest = (pool){rest->at + bytes, rest->left - bytes};
    return GT_OK;
}

gt_status builder_vector(builder *b, lifetime which, int64_t count, void *pointer,
                         gt_error *error) {
    return builder_take(b, which, (size_t)count * gt_dtype_size(b->dtype), pointer, error);
}

gt_status builder_begin(builder *b, lifetime which, int32_t rows, int32_t width, built_matrix *out,
                        gt_error *error) {
    *out = (built_matrix){.csr = {.type = kernel_type_of(b->dtype), .rows = rows}, .width = width};
    return builder_take(b, which, ((size_t)rows + 1) * sizeof(int32_t), &out->csr.row_starts,
                        error);
}

gt_status builder_total(builder *b, int32_t *counts, int32_t count, int32_t *total,
                        gt_error *error) {
    return scan_total(b->plan, b->scan, counts, count, total, error);
}

gt_status builder_end(builder *b, lifetime which, int32_t nonzeros, built_matrix *matrix,
                      gt_error *error) {
    matrix->nonzeros = nonzeros;
    GT_TRY(builder_take(b, which, (size_t)nonzeros * sizeof(int32_t), &matrix->csr.columns, error));
    return builder_vector(b, which, nonzeros, &matrix->csr.values, error);
}

static int power_of_two_from(int least, double wanted, int most) {
    while (least < wanted && least < most) least *= 2;
    return least;
}

gt_status builder_product(builder *b, lifetime which, built_matrix left, built_matrix right,
                          built_matrix *out, gt_error *error) {
    cudaStream_t stream = gt_plan_stream(b->plan);
    GT_TRY(builder_begin(b, which, left.csr.rows, right.width, out, error));
    /* Many products of entries meet in the same column, so a row is guessed to be well under their
     * number. */
    const double of_left = (double)left.nonzeros / left.csr.rows,
                 of_right = (double)right.nonzeros / right.csr.rows,
                 guess = fmin(3 * pow(of_left * of_right, 0.6), right.width);
    sparse_product job = {left.csr, right.csr, out->csr, power_of_two_from(1, of_right, 32),
                          power_of_two_from(FEWEST_SLOTS, guess, MOST_SLOTS)};
    int32_t nonzeros = INT32_MAX;
    for (;; job.slots = power_of_two_from(job.slots, 4.0 * job.slots, MOST_SLOTS)) {
        GT_TRY_CUDA(product_count_launch(job, stream), error);
        GT_TRY(builder_total(b, (int32_t *)out->csr.row_starts, out->csr.rows, &nonzeros, error));
        if (nonzeros < INT32_MAX) break;
        if (job.slots == MOST_SLOTS)
            return GT_FAIL(error, GT_DECLINED,
                           "a coarse level of the multigrid would have rows of over %d entries",
                           MOST_SLOTS);
    }
    GT_TRY(builder_end(b, which, nonzeros, out, error));
    job.c = out->csr;
    GT_TRY_CUDA(product_fill_launch(job, stream), error);
    return GT_OK;
}

gt_status builder_transpose(builder *b, built_matrix from, built_matrix *out, gt_error *error) {
    const pool before = b->rest[PASSING];
    size_t bytes = 0;
    void *workspace = NULL;
    GT_TRY(builder_begin(b, KEPT, from.width, from.csr.rows, out, error));
    GT_TRY(builder_end(b, KEPT, from.nonzeros, out, error));
    GT_TRY_CUDA(transpose_bytes(from.nonzeros, from.width, &bytes), error);
    GT_TRY(builder_take(b, PASSING, bytes, &workspace, error));
    GT_TRY_CUDA(
        transpose_launch(from.csr, from.nonzeros, out->csr, workspace, gt_plan_stream(b->plan)),
        error);
    b->rest[PASSING] = before;
    return GT_OK;
}
