/* What a plan requires of the memory that a program hands it. */
#pragma once

#include <gputune/op.h>

/* Refuses an operand with a null pointer, or one that is not aligned for its elements. It does so
 * even where the variant gets a copy, so that the rule does not depend on a table's pick. */
gt_status check_pointers(const gt_operand *operand, const char *name, gt_error *error);

/* Refuses an operand that is written and shares memory with another. Inputs may share. */
gt_status check_overlaps(const gt_port *ports, int count, const gt_operand *operands,
                         gt_error *error);
