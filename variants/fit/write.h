/* The fits as CSV: a line for each, with all the windows of a column together. */
#pragma once

#include <gputune/op.h>

gt_status fit_write(const gt_problem *problem, const gt_operand *operands, const char *extension,
                    FILE *file, gt_error *error);
