/* Batches of matrices or vectors from .npy, .npz or .mat files, whose shapes then give the case its
 * sizes. Each input's file axis has the name of its port. */
#pragma once

#include "variants/common/batch.h"

#include <gputune/array_file.h>

typedef struct batch_file {
    const char *source;
    gt_array_info info;
    batch held;
    /* How MATLAB's pages are laid out, without singletons; a rank of 1 or less is a plain list. */
    int page_rank;
    int64_t page_shape[GT_MAX_FILE_RANK];
} batch_file;

/* Reads only the file's header. */
gt_status info_in_file(const char *source, gt_array_info *out, gt_error *error);

/* Each reads only the shape. One member may come without the batch's dimension. A MATLAB file must
 * have vectors of length `n`; in NumPy's, the caller compares what is held. `numpy_shape` is for
 * messages. */
gt_status matrices_in_file(const char *source, const char *numpy_shape, batch_file *out,
                           gt_error *error);
gt_status vectors_in_file(const char *source, const char *numpy_shape, int n, batch_file *out,
                          gt_error *error);

/* Refuses `other` unless its members pair off with those of `first`. */
gt_status batches_must_pair(const batch_file *first, const batch_file *other, gt_error *error);

/* Makes `value` the axis's default, and refuses another that was set. */
gt_status adopt_size(gt_case *spec, const char *source, const char *axis, int64_t value,
                     gt_error *error);

/* The narrowest that holds both. */
gt_dtype wider_dtype(gt_dtype a, gt_dtype b);

/* Opens the files of the first `count` operands, as the problem's state, so that each is inflated
 * only once. Refuses an element that its operand's dtype cannot hold. */
gt_status batch_files_open(gt_problem *problem, int count, gt_error *error);
void batch_files_close(gt_problem *problem);

/* NULL where the inputs are generated. */
gt_array_file *batch_file_of(const gt_problem *problem, int operand);

/* What messages call a member, and the first one's number: MATLAB's pages count from 1. */
typedef struct member_naming {
    const char *word;
    int first;
} member_naming;
member_naming member_naming_of(const gt_problem *problem);

/* Member i of the file becomes member i + shift, and the last ones come round to the front. */
gt_status batch_file_load(gt_array_file *file, const gt_operand *into, int64_t shift,
                          gt_error *error);
