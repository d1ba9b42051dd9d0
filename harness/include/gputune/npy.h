/* NumPy .npy files. */
#ifndef GPUTUNE_NPY_H
#define GPUTUNE_NPY_H

#include <gputune/operand.h>
#include <gputune/status.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gt_npy gt_npy;

/* Takes real, complex and integer arrays of either byte order, in C or Fortran order. The file is
 * mapped, not loaded. Every message names it. */
gt_status gt_npy_open(const char *path, gt_npy **out, gt_error *error);
void gt_npy_close(gt_npy *file);

/* The shape, with no pointers, and which of f32, f64, c64 and c128 suits the elements: the narrow
 * floats count as GT_F32, and integers as GT_F64. */
const gt_operand *gt_npy_layout(const gt_npy *file);

/* The type that is stored. Elements of two raw bytes are taken for bf16. Those of one give
 * GT_UNKNOWN_DTYPE, and are read as whichever of e4m3 and e5m2 is asked for. */
gt_dtype gt_npy_dtype(const gt_npy *file);

/* Converts `count` elements from `first` on, counting in C order. It refuses NaN, infinity, and
 * whatever `dtype` cannot hold. Integers stay exact, and floats are rounded. */
gt_status gt_npy_read(const gt_npy *file, int64_t first, int64_t count, gt_dtype dtype, void *out,
                      gt_error *error);

/* Writes a packed array on the host, in C order. */
gt_status gt_npy_write(const gt_operand *dense, FILE *file, gt_error *error);

#ifdef __cplusplus
}
#endif
#endif
