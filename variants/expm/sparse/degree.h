/* The least degree of a single Taylor step, from the measured size of each term. A bound on the
 * norms of powers would ask for half as many again, since it must allow for the worst row. */
#pragma once

#include "kernels/exponential/probes.h"
#include "variants/expm/sparse/stepping.h"

typedef struct degree_finder {
    double *scratch;
    probe_squares *squares;
} degree_finder;

gt_status degree_create(gt_plan *plan, int64_t n, degree_finder *out, gt_error *error);

/* Replaces the schedule with one step, where that is safe. `narrow_from` gets the least k for which
 * X(k) may be held in FP32; it is above the degree if there is none. */
gt_status degree_find(const gt_plan *plan, const degree_finder *finder, kernel_csr a, stepping *s,
                      int *narrow_from, gt_error *error);
