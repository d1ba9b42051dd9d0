#include "variants/expm/judge.h"

#include "variants/expm/accuracy.h"
#include "variants/expm/expm.h"
#include "variants/expm/precise/precise.h"

#include <math.h>
#include <stdlib.h>

gt_status find_truth(const gt_case *spec, const gt_operand *a, int columns, long double *x,
                     long double *uncertainty, gt_error *error) {
    const precise_job job = {a, columns, gt_case_real(spec, "tol"), true,
                             malloc(precise_workspace_bytes(a->shape[0], columns))};
    if (!job.workspace) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    precise_outcome outcome = {0};
    const gt_status status = precise_compute(&job, gt_case_dtype(spec), x, &outcome, error);
    free(job.workspace);
    *uncertainty = outcome.error;
    return status == GT_DECLINED ? GT_CONTEXT(error, GT_INVALID, "no answer can be checked")
                                 : status;
}

gt_status judge_result(const gt_case *spec, comparison found, const int32_t *info,
                       gt_verdict *verdict, gt_error *error) {
    const gt_dtype dtype = gt_case_dtype(spec);
    verdict->tolerance = gt_case_real(spec, "tol");
    const long double size = sqrtl(found.true_squares),
                      scale = error_scale(size, found.count, dtype, verdict->tolerance);
    /* What the reference may be off by counts against the variant. */
    verdict->error = (double)((sqrtl(found.error_squares) + found.uncertainty) / scale);
    if (info[EXP_PRODUCTS] < 0 || info[EXP_STAGES] < 0 || info[EXP_OVERFLOWED] < 0)
        return GT_FAIL(error, GT_WRONG, "it did not write info");
    gt_metrics_set(&verdict->metrics, "products", info[EXP_PRODUCTS]);
    gt_metrics_set(&verdict->metrics, "stages", info[EXP_STAGES]);
    if (info[EXP_OVERFLOWED]) return fail_as_overflowed(error);
    if (size < scale)
        snprintf(verdict->remark, sizeof verdict->remark,
                 "The result is zero, or too small for %s to hold it to tol. It is right to the "
                 "least number of that type.",
                 gt_dtype_name(dtype));
    return GT_OK;
}
