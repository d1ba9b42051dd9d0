/* The work past which a method refuses a large norm. It is counted, and not timed, so that the
 * refusal can come before the work, and is the same in every run. */
#pragma once

#include <gputune/operand.h>
#include <math.h>
#include <omp.h>

/* About how long one pass of a method may take. Estimating its error can take up to three more. */
#define MOST_SECONDS 10.0

/* A matrix of small norm needs no more products than these, so its size alone is never refused. */
enum { SPARSE_PRODUCTS_ALWAYS_ALLOWED = 200, DENSE_PRODUCTS_ALWAYS_ALLOWED = 16 };

static inline double usable_cores(void) { return fmin(omp_get_max_threads(), omp_get_num_procs()); }

/* For products of a sparse matrix with `columns` vectors, and the sums that go with them. */
static inline double most_sparse_products(gt_home home, int64_t n, int64_t nonzeros,
                                          int64_t columns) {
    const double work = (double)columns * (double)(nonzeros + 4 * n),
                 host_rate = columns > 1 ? 2e9 * usable_cores() : 1e9,
                 device_rate = columns > 1 ? 1e12 : 1e11,
                 seconds = home == GT_DEVICE ? 2e-5 + work / device_rate : 1e-5 + work / host_rate;
    return fmax(MOST_SECONDS / seconds, SPARSE_PRODUCTS_ALWAYS_ALLOWED);
}

static inline double most_dense_products(gt_home home, int64_t n) {
    const double rate = home == GT_DEVICE ? 2e13 : 2e10 * usable_cores();
    return fmax(MOST_SECONDS * rate / pow((double)n, 3), DENSE_PRODUCTS_ALWAYS_ALLOWED);
}
