/* Builds sparse matrices on the device during `prepare`. A cudaMalloc costs more than most of the
 * kernels here, so memory comes from two pools made in `create`, which grow if they must. */
#pragma once

#include "kernels/sparse/rows.h"
#include "kernels/sparse/scan.h"
#include "variants/common/variant.h"

typedef enum lifetime { KEPT, PASSING, LIFETIMES } lifetime;

typedef struct pool {
    char *at;
    size_t left;
} pool;

typedef struct builder {
    gt_plan *plan;
    gt_dtype dtype;
    pool whole[LIFETIMES], rest[LIFETIMES];
    scan_workspace scan;
} builder;

typedef struct built_matrix {
    kernel_csr csr;
    int32_t width, nonzeros;
} built_matrix;

/* The pools are these multiples of A's size. */
gt_status builder_create(gt_plan *plan, const gt_operand *a, double kept, double passing,
                         builder *out, gt_error *error);

/* Takes back everything of that lifetime. */
void builder_clear(builder *b, lifetime which);

/* `pointer` is the address of a pointer of any type. */
gt_status builder_take(builder *b, lifetime which, size_t bytes, void *pointer, gt_error *error);
gt_status builder_vector(builder *b, lifetime which, int64_t count, void *pointer, gt_error *error);

/* A matrix is begun with room for its row starts, and ended with room for its entries. Between the
 * two, builder_total can scan the lengths of its rows into starts; it waits for their sum. */
gt_status builder_begin(builder *b, lifetime which, int32_t rows, int32_t width, built_matrix *out,
                        gt_error *error);
gt_status builder_total(builder *b, int32_t *counts, int32_t count, int32_t *total,
                        gt_error *error);
gt_status builder_end(builder *b, lifetime which, int32_t nonzeros, built_matrix *matrix,
                      gt_error *error);

/* Declines a product with rows too long to be of use. */
gt_status builder_product(builder *b, lifetime which, built_matrix left, built_matrix right,
                          built_matrix *out, gt_error *error);
gt_status builder_transpose(builder *b, built_matrix from, built_matrix *out, gt_error *error);

static inline sparse_rows rows_of(built_matrix matrix) {
    return sparse_rows_of(matrix.csr, matrix.nonzeros);
}
