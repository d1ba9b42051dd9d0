/* fit's reference and check, for a loss in a file. */
#pragma once

#include "variants/fit/own/own.h"

/* Refuses a loss that has no value in any window. */
gt_status own_check_starts(const own_loss *loss, const own_fits *f, gt_error *error);

/* Judges the outputs in `f`. */
gt_status own_check(const own_loss *loss, const own_fits *f, gt_verdict *verdict, gt_error *error);
