/* What a plan requires of the memory that a program hands it. */
#pragma once

#include <gputune/op.h>

/* Refuses an operand with a null pointer. If a variant is to work on it where it is, rather than on
 * a copy, also one that is not aligned for its elements. */
gt_status check_pointers(const gt_operand *operand, const char *name, bool is_used_in_place,
                         gt_error *error);

/* Refuses an operand that is written and shares memory with another. Inputs may share. */
gt_status check_overlaps(const gt_port *ports, int count, const gt_operand *operands,
                         gt_error *error);
