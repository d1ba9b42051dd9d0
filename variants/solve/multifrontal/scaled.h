/* The matrix that is factored: A on the host, in FP64, with its rows and columns scaled to one
 * size. The scales are powers of two, so no digit is lost. A symmetric matrix stays symmetric. */
#pragma once

#include "variants/solve/multifrontal/blocks.h"

#include <gputune/operand.h>

typedef struct scaled_matrix {
    int32_t n;
    const int32_t *starts, *columns;
    double *values, *row_scales, *column_scales;
} scaled_matrix;

/* `a` is on the host, and must outlive `out`. */
gt_status scaled_make(const gt_operand *a, blocks *memory, scaled_matrix *out, gt_error *error);
