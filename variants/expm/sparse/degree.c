#include "variants/expm/sparse/degree.h"

#include <limits.h>
#include <math.h>

enum { FIRST_TERMS = 16, MORE_TERMS = 8, MOST_PROBED_TERMS = 64 };

/* Shares of the tolerance. Truncation gets half, because its estimate can be that far off. */
static const double TRUNCATION = 0.5, ROUNDING = 0.4, UNSEEN = 0.05;

/* Past these a single step is hopeless, and FP32 may see entries that cancel. */
static const double LONGEST_REACH = 16, LARGEST_NARROW_NORM = 64;

gt_status degree_create(gt_plan *plan, int64_t n, degree_finder *out, gt_error *error) {
    GT_TRY(device_alloc(plan, (size_t)n * PROBE_ARRAYS * PROBES * sizeof(double), &out->scratch,
                        error));
    return device_alloc(plan, MOST_PROBED_TERMS * sizeof *out->squares, &out->squares, error);
}

/* Gives the sizes of terms 0 to *count relative to the sum, or a count of 0 if they do not fall. */
static gt_status measure(const gt_plan *plan, const degree_finder *finder, kernel_csr a,
                         double shift, double *sizes, int *count, gt_error *error) {
    cudaStream_t stream = gt_plan_stream(plan);
    probe_squares squares[MOST_PROBED_TERMS];
    GT_TRY_CUDA(cudaMemsetAsync(finder->squares, 0, sizeof squares, stream), error);
    for (int k = 1, until = FIRST_TERMS; until <= MOST_PROBED_TERMS; until += MORE_TERMS) {
        for (; k <= until; k++)
            GT_TRY_CUDA(
                probes_launch(a, shift, k, finder->scratch, finder->squares + k - 1, stream),
                error);
        GT_TRY(device_read(plan, squares, finder->squares, sizeof squares, error));
        const double sum = squares[until - 1].sum;
        sizes[0] = sqrt((double)a.rows * PROBES / sum);
        for (int j = 1; j <= until; j++) sizes[j] = sqrt(squares[j - 1].term / sum);
        *count = until;
        if (isfinite(sum) && sizes[until] + sizes[until - 1] <= UNSEEN * tolerance_of(plan) &&
            sizes[until] <= 0.5 * sizes[until - 2])
            return GT_OK;
    }
    *count = 0;
    return GT_OK;
}

/* Round-offs that X(from) and those inside it cost the result. A term counts as no smaller than it
 * would be if nothing cancelled in its last product. */
static double rounding_from(const double *sizes, int count, int from) {
    double sum = 0;
    for (int k = from; k <= count; k++)
        sum += k == 0 ? sizes[0] : fmax(sizes[k], sizes[k - 1] * sizes[1] / sizes[0] / k);
    return 3 * sum;
}

gt_status degree_find(const gt_plan *plan, const degree_finder *finder, kernel_csr a, stepping *s,
                      int *narrow_from, gt_error *error) {
    const double tolerance = tolerance_of(plan), narrow = gt_dtype_roundoff(GT_F32),
                 own = gt_dtype_roundoff(dtype_of(a.type));
    double sizes[MOST_PROBED_TERMS + 1];
    int count = 0;
    *narrow_from = INT_MAX;
    if (s->reach <= LONGEST_REACH)
        GT_TRY(measure(plan, finder, a, s->schedule.shift, sizes, &count, error));
    if (count == 0 ||
        (s->schedule.steps > 1 && own * rounding_from(sizes, count, 0) > ROUNDING * tolerance))
        return GT_OK;

    int degree = count;
    for (double tail = 2 * sizes[count];
         degree > 2 && tail + sizes[degree] <= TRUNCATION * tolerance;)
        tail += sizes[degree--];
    s->schedule.steps = 1;
    s->schedule.degree = degree;
    for (int k = degree; k >= 1 && s->growth.norms[0] <= LARGEST_NARROW_NORM &&
                         narrow * rounding_from(sizes, count, k) <= ROUNDING * tolerance;
         k--)
        *narrow_from = k;
    return GT_OK;
}
