/* Heat conduction along a rod of n nodes. The first is held at a temperature by a row that is 1 on
 * the diagonal, and the last loses heat to the air. The exact solution is a straight line. */
#pragma once

#include <gputune/operand.h>

int64_t rod_nonzeros(int64_t n);
void rod_fill_matrix(const gt_operand *a);

/* Round 0 holds the end at 150 in air at 20, which gives the line from 150 to 43. Round 1 has other
 * temperatures. */
void rod_fill_right_side(const gt_operand *b, int round);
