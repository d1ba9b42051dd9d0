/* Where quadform's matrices and vectors come from: a generator, or two files. */
#pragma once

#include "variants/common/variant.h"

/* Takes the sizes and the dtype from any files. */
gt_status quadform_settle(gt_case *spec, gt_error *error);

OP_CALLBACK(fill) quadform_fill;
