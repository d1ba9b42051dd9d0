/* Whether a variant might be faster beyond the ranges that its parameters were given. */
#pragma once

#include "harness/store/tuned.h"

/* For free(), a sentence that names the best candidate's values that are at the edge of a range
 * worth widening. NULL if there are none, or if the ranges are not a config's. */
char *edges_advice(const tuned_variant *v);
