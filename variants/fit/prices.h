/* Tells prices from returns. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether the values are positive, and wander as prices do. Neither their unit nor their mean
 * matters, so returns with any drift, and gross returns near 1, are not prices. */
bool looks_like_prices(const double *values, int64_t count);
