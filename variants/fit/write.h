/* The fits as CSV: a line for each, with all the windows of a column together. */
#ifndef VARIANTS_FIT_WRITE_H
#define VARIANTS_FIT_WRITE_H

#include <gputune/op.h>

gt_status fit_write(const gt_problem *problem, const gt_operand *operands, const char *extension,
                    FILE *file, gt_error *error);

#endif
