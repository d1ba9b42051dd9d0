/* Whether a pattern could belong to a regular matrix: only if each row can be given a column of its
 * own. */
#pragma once

#include <gputune/operand.h>

enum { MATCHING_ARRAYS = 5 };

/* A row of a square CSR matrix on the host that is left with none, or -1. `work` holds
 * MATCHING_ARRAYS integers for each row. */
int32_t unmatched_row(const gt_operand *a, int32_t *work);
