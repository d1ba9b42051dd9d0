/* How much each of a variant's parameters matters. */
#pragma once

#include "harness/results/timed_space.h"

/* For each parameter, the factor by which the time changes, either way, when that parameter alone
 * takes another value: a geometric mean, so 1 if it has no effect. NaN if it has only one value. */
void importance_of(const timed_space *space, double *factors);
