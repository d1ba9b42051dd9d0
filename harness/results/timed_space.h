/* The candidates of one variant that have a time. They need not make a full grid. */
#pragma once

#include <stddef.h>

typedef struct timed_space {
    size_t count;
    size_t params;
    const int *choices;  /* by candidates: each parameter's value, as its rank from 0 */
    const double *times; /* positive; no two candidates have the same choices */
} timed_space;

static inline const int *timed_choices(const timed_space *space, size_t candidate) {
    return space->choices + candidate * space->params;
}
