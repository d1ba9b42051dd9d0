/* A matrix in sliced ELLPACK that a plan owns, for our kernel and for cuSPARSE's. */
#pragma once

#include "kernels/sparse/scan.h"
#include "kernels/spmv/slices.h"
#include "variants/common/variant.h"

typedef struct slice_storage {
    sliced_matrix matrix;
    int64_t room, stored; /* entries, with the padding */
    scan_workspace scan;
} slice_storage;

/* `format` has the height, the lanes and the bits of an index. */
gt_status slices_create(gt_plan *plan, const gt_operand *a, sliced_matrix format,
                        slice_storage *out, gt_error *error);

/* Declines a matrix that would be mostly padding. With `may_level`, it pads all slices to one size
 * where that adds little: a kernel then need not wait to read where its slice starts. */
gt_status slices_prepare(const gt_plan *plan, const gt_operand *a, bool may_level,
                         slice_storage *storage, gt_error *error);
