/* Generated inputs, made so that every output of a huge product can be judged in a moment.
 *
 * Only the first few hundred rows of A and columns of B are drawn. Each later one is a copy of one
 * of those, picked by a hash and perhaps negated. So the reference is a small product. */
#pragma once

#include "variants/matmul/matmul.h"

/* How many of A's rows and of B's columns are their own: all of them, if they come from files. */
typedef struct originals {
    int64_t rows, columns;
} originals;

originals originals_of(const gt_case *spec, const matmul_product *product);

typedef struct origin {
    int32_t line, sign;
} origin;

/* What a line copies, where the first `own` copy themselves. */
origin origin_of(int64_t line, int64_t own);

/* That for each of `lines`, as a block for free(); or NULL. */
origin *origins_of(int64_t lines, int64_t own);

/* Writes the inputs that no file gives, as gt_op.fill does, and NaN in all gaps between rows. */
gt_status matmul_generate(const gt_case *spec, const matmul_product *product, uint64_t seed,
                          int round, gt_error *error);
