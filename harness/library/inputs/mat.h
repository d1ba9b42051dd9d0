/* MATLAB's .mat files, of versions 5 to 7.3, through matio. */
#pragma once

#include "harness/library/inputs/contents.h"

array_reader mat_read;

gt_status mat_write(const gt_named_array *arrays, int count, FILE *file, gt_error *error);
