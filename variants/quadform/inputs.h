/* Where quadform's matrices and vectors come from: a generator, or two .npy files. */
#pragma once

#include "variants/common/variant.h"

/* Takes the sizes and the dtype from any files. */
gt_status quadform_settle(gt_case *spec, gt_error *error);

/* Refuses files with elements that the dtype cannot hold. */
gt_status quadform_scan_files(const gt_problem *problem, gt_error *error);

OP_CALLBACK(fill) quadform_fill;
