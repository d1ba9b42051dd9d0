#include "variants/expm/judge.h"

#include "kernels/exponential/schedule.h"

#include <float.h>
#include <math.h>

gt_status result_must_fit(const long double *values, int64_t count, gt_dtype dtype,
                          gt_error *error) {
    const double limit = dtype == GT_F32 ? FLT_MAX : DBL_MAX;
    for (int64_t i = 0; i < count; i++)
        if (!(fabsl(values[i]) <= limit))
            return GT_FAIL(error, GT_INVALID,
                           "the exponential overflows %s, which ends at %.2g: lower scale%s",
                           gt_dtype_name(dtype), limit,
                           dtype == GT_F32 ? ", or try dtype=f64" : "");
    return GT_OK;
}

gt_status judge_result(const gt_case *spec, comparison found, const int32_t *info,
                       gt_verdict *verdict, gt_error *error) {
    const gt_dtype dtype = gt_case_dtype(spec);
    verdict->tolerance = gt_case_real(spec, "tol");
    /* No variant can keep the digits of a result that underflows. */
    const long double floor = sqrtl(found.count) * (dtype == GT_F32 ? FLT_MIN : DBL_MIN) /
                              verdict->tolerance,
                      size = sqrtl(found.true_squares);
    verdict->error = (double)(sqrtl(found.error_squares) / fmaxl(size, floor));
    if (info[EXP_PRODUCTS] < 0 || info[EXP_STAGES] < 0 || info[EXP_OVERFLOWED] < 0)
        return GT_FAIL(error, GT_WRONG, "it did not write info");
    gt_metrics_set(&verdict->metrics, "products", info[EXP_PRODUCTS]);
    gt_metrics_set(&verdict->metrics, "stages", info[EXP_STAGES]);
    if (info[EXP_OVERFLOWED])
        return GT_FAIL(error, GT_FAILED, "it overflowed on the way to the result");
    if (size < floor)
        snprintf(verdict->remark, sizeof verdict->remark,
                 "The result is zero, or too small for %s to hold all its digits.",
                 gt_dtype_name(dtype));
    const double rounding = 8 * found.norm_of_a * gt_dtype_roundoff(dtype);
    if (!(verdict->error > verdict->tolerance && verdict->error <= rounding)) return GT_OK;
    return GT_FAIL(error, GT_WRONG,
                   "the error is %.3g, and the tolerance %.3g; rounding alone can cost that much "
                   "at a norm of %.2g, so raise tol",
                   verdict->error, verdict->tolerance, found.norm_of_a);
}
