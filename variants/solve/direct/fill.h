/* Guesses how much a sparse factorisation would fill in, before one is tried. */
#pragma once

#include <gputune/operand.h>

enum { CROSS_SECTION_ARRAYS = 2 };

/* The most rows in one level of a breadth-first search of a square CSR matrix on the host. For a
 * mesh that is about the size of its largest separator, whose cube is the work of factoring it.
 * `work` holds CROSS_SECTION_ARRAYS times the rows. */
int32_t cross_section(const gt_operand *a, int32_t *work);
