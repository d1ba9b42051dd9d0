/* What the exponential's methods share, on the host and on the device. */
#pragma once

#include "kernels/launch.h"

/* A method reports its products with A or of two matrices; the squarings or time steps among which
 * it divided A; and whether the result overflowed, which is then no answer. */
enum { EXP_PRODUCTS = 0, EXP_STAGES = 1, EXP_OVERFLOWED = 2, EXP_INFO_SIZE = 3 };

/* exp(A) as `steps` applications of e^(shift / steps) T((A - shift I) / steps), where T is the
 * Taylor polynomial of that degree. */
typedef struct taylor_schedule {
    double shift;
    int steps, degree;
    double negligible; /* a step may end when two terms in a row are under this share of the sum */
} taylor_schedule;

/* What the steps of exp(A) v found. Both sizes are in one norm, which is the method's choice. */
typedef struct action_outcome {
    double size_of_v, size_of_y;
    int products;
} action_outcome;
