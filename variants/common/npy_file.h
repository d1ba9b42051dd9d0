/* Operands that come from .npy files, whose shapes then give the case its sizes. */
#pragma once

#include <gputune/case.h>

gt_status npy_layout_of(const char *path, gt_operand *out, gt_error *error);

/* Gives GT_INVALID, with the shape found and the one `wanted`. */
gt_status npy_refuse_shape(const char *path, const gt_operand *layout, const char *wanted,
                           gt_error *error);

/* Makes `value` the axis's default, and refuses another that was set. */
gt_status npy_adopt_size(gt_case *spec, const char *path, const char *axis, int64_t value,
                         gt_error *error);

/* The narrowest that holds both. */
gt_dtype wider_dtype(gt_dtype a, gt_dtype b);

/* Refuses a file with an element that the layout's dtype cannot hold. */
gt_status npy_scan(const char *path, const gt_operand *layout, gt_error *error);

/* Member i of the file becomes member i + shift, and the last ones come round to the front. */
gt_status npy_load(const char *path, const gt_operand *into, int64_t shift, gt_error *error);
