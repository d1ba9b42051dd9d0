/* What the variants on cuBLAS share. They take the vectors a block at a time, to bound their
 * memory. */
#pragma once

#include "kernels/quadratic/passes.h"
#include "variants/common/cublas.h"
#include "variants/quadform/quadform.h"

/* The workspace that a block may take, where no parameter sets it. */
enum { BLOCK_BYTES = 1 << 30 };

typedef struct library {
    gt_plan *plan;
    cublasHandle_t blas;
    gt_dtype dtype;
    int64_t block;
    int stride;
    void *images, *table;   /* for a block: Q w, and the forms */
    void *left_w, *right_w; /* with images: what stands for w on each side of Q */
    void *packed_q, *packed_w, *undo;
} library;

/* Fills rows.at, with rows.stride between the forms. */
typedef gt_status block_step(const library *l, const forms *f, table_rows rows, gt_error *error);

/* The plan's state is a library. `stride` is in reals, and `has_images` gives room for Q w. */
gt_status library_create(gt_plan *plan, const gt_operand *operands, int64_t most_vectors,
                         size_t most_bytes, int stride, bool has_images, gt_error *error);
gt_status library_run(gt_plan *plan, const gt_operand *operands, block_step *step, gt_error *error);

/* The two batched products, Q w and then w^H (Q w). The forms come out in the case's dtype. */
block_step library_two_products;

/* Where the block's vectors start in left_w or right_w. */
static inline const void *vectors_in(const library *l, const void *all, const forms *f,
                                     table_rows rows) {
    return (const char *)all + (size_t)(rows.first * f->d) * gt_dtype_size(l->dtype);
}

static inline int reals_in(gt_dtype dtype) { return gt_dtype_is_complex(dtype) ? 2 : 1; }
