/* Inspects the matrix where it is, on the host or the device. */
#pragma once

#include "variants/solve/precondition/preconditioner.h"

gt_status inspection_create(preconditioner *m, gt_error *error);

/* Sets the facts, the rows' sizes and, if there is one, the inverse of the diagonal. */
gt_status inspection_run(preconditioner *m, gt_error *error);
