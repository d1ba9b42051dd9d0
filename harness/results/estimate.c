#include "harness/results/estimate.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* How many samples can go from each end. The number below the true median is binomial. */
static size_t trimmed(size_t count) {
    const double n = (double)count;
    double log_term = -n * M_LN2, tail = exp(log_term);
    for (size_t k = 0;; k++) {
        log_term += log((n - (double)k) / (double)(k + 1));
        tail += exp(log_term);
        if (tail > 0.025) return k;
    }
}

estimate estimate_of(double *values, size_t count) {
    if (count == 0) return (estimate){0, NAN, NAN, NAN};
    qsort(values, count, sizeof *values, ascending);
    const size_t k = trimmed(count);
    return (estimate){count, (values[(count - 1) / 2] + values[count / 2]) / 2, values[k],
                      values[count - 1 - k]};
}
