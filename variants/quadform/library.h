/* What the variants on cuBLAS share. They take the vectors a block at a time, to bound their
 * memory. */
#pragma once

#include "kernels/quadratic/passes.h"
#include "variants/common/cublas.h"
#include "variants/quadform/quadform.h"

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

/* A variant's context. */
typedef struct library_style {
    block_step *step;
    bool is_packed; /* it needs no room for Q w, and its parameter `block` bounds the workspace */
    bool takes_one_vector;
} library_style;

/* The plan's state is a library. */
gt_step library_create, library_run;

#define LIBRARY_STEPS(...)                                                                         \
    .flags = GT_CAPTURABLE, .state_size = sizeof(library), .create = library_create,               \
    .run = library_run, CONTEXT(library_style, __VA_ARGS__)

/* The two batched products, Q w and then w^H (Q w). The forms come out in the case's dtype. */
block_step library_two_products;

/* Where the block's vectors start in left_w or right_w. */
static inline const void *vectors_in(const library *l, const void *all, const forms *f,
                                     table_rows rows) {
    return (const char *)all + (size_t)(rows.first * f->d) * gt_dtype_size(l->dtype);
}
