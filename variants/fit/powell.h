/* The check's own optimiser: Powell's conjugate directions, which no variant uses. Its steps start
 * short and grow only uphill, so it stays with the optimum that it starts by. */
#pragma once

#include "variants/fit/likelihood.h"

/* The log-likelihood that it reaches from `p`. It stops at `enough`, or when a set of directions
 * built afresh gains less than `negligible`. */
double powell_climb(const observations *data, const double *p, double negligible, double enough);
