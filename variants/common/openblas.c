#include "variants/common/openblas.h"

#include <cblas.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* OpenBLAS has buffers for as many callers at once as it was built for, and past that it may crash.
 * Any build has room for a few. Asking it rewrites a text of its own, so threads take turns. */
static int within_its_limit(int threads) {
    enum { FEW = 24 };
    long most = FEW;
    if (threads <= FEW) return threads;
#pragma omp critical
    {
        const char *limit = strstr(openblas_get_config(), "MAX_THREADS=");
        if (limit) most = strtol(limit + strlen("MAX_THREADS="), NULL, 10);
    }
    return threads < most ? threads : (int)most;
}

void openblas_for_members(int64_t count, int threads,
                          void (*work)(const void *context, int64_t i, int thread),
                          const void *context) {
    if (threads == 1 || count == 1) {
        for (int64_t i = 0; i < count; i++) work(context, i, 0);
        return;
    }
    /* An OpenMP build of OpenBLAS notices the parallel region. A pthreads build must be told. */
    const int own_threads =
        openblas_get_parallel() == OPENBLAS_THREAD ? openblas_get_num_threads() : 0;
    if (own_threads) openblas_set_num_threads(1);
#pragma omp parallel for schedule(static) num_threads(within_its_limit(threads))
    for (int64_t i = 0; i < count; i++) work(context, i, omp_get_thread_num());
    if (own_threads) openblas_set_num_threads(own_threads);
}

double sum_of_squares(gt_dtype dtype, const void *values, int64_t count) {
    const bool single = gt_dtype_is_single(dtype);
    const int64_t reals = gt_dtype_is_complex(dtype) ? 2 * count : count;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < reals; i++)
        sum += gt_real_at(values, single, i) * gt_real_at(values, single, i);
    return sum;
}

void openblas_product(batch shape, const void *a, const void *b, void *c) {
    static const float single[] = {1, 0, 0, 0};
    static const double twice[] = {1, 0, 0, 0};
    const int n = shape.n;
    if (shape.dtype == GT_F32)
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
    else if (shape.dtype == GT_F64)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
    else if (shape.dtype == GT_C64)
        cblas_cgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, single, a, n, b, n,
                    single + 2, c, n);
    else
        cblas_zgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, twice, a, n, b, n,
                    twice + 2, c, n);
}
