#include "variants/expm/accuracy.h"

#include "kernels/exponential/rounding.h"

#include <float.h>
#include <math.h>

static long double least_number(gt_dtype dtype) {
    return dtype == GT_F32 ? FLT_TRUE_MIN : DBL_TRUE_MIN;
}

long double error_scale(long double norm, double count, gt_dtype dtype, double tolerance) {
    return fmaxl(norm, sqrtl(count) * least_number(dtype) / tolerance);
}

double underflow_error(double norm, double count, gt_dtype dtype) {
    return norm > 0 ? (double)(8 * sqrtl(count) * least_number(dtype) / norm) : 0;
}

double tolerance_within_reach(double estimate) {
    const double unit = pow(10, floor(log10(2 * estimate)));
    return ceil(2 * estimate / unit) * unit;
}

gt_status must_meet_tolerance(double estimate, double tolerance, gt_status refusal,
                              gt_error *error) {
    if (estimate <= tolerance) return GT_OK;
    if (!(estimate < 0.25))
        return GT_FAIL(error, refusal,
                       "rounding may leave no digit of the result, so no tol is within reach");
    return GT_FAIL(error, refusal,
                   "rounding may cost an error of %.2g, which misses tol=%g; tol=%.0e is within "
                   "reach",
                   estimate, tolerance, tolerance_within_reach(estimate));
}

gt_status estimate_by_repeating(repetition *repeat, void *context, double tolerance,
                                double *estimate, gt_error *error) {
    double farthest = 0;
    for (int attempt = 1;; attempt++) {
        double distance = 0;
        GT_TRY(repeat(context, attempt, &distance, error));
        farthest = isnan(distance) ? INFINITY : fmax(farthest, distance);
        if (repetitions_suffice(attempt, farthest, tolerance)) break;
    }
    *estimate = REPETITION_MARGIN * farthest;
    return GT_OK;
}
