/* Our sparse direct solver. It orders and factors on the host, and substitutes wherever the matrix
 * is. The parts, in the order in which they run: scaled.h, tree.h, factors.h and tiles.h. */
#pragma once

#include "variants/solve/direct/direct.h"

#define MULTIFRONTAL_ORDERING_PARAM                                                                \
    { "ordering", "metis is slower to find, and quicker to solve with", NAMES("amd", "metis") }

/* For lu, and then for cholesky. */
extern const preconditioner_kind multifrontal_forms[2];
