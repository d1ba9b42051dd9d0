#include "variants/common/members.h"

#include "kernels/dense/singular.h"
#include "variants/common/answer_file.h"
#include "variants/common/batch_file.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static int32_t status_at(const gt_operand *statuses, int64_t i) {
    return ((const int32_t *)statuses->data[GT_VALUES])[i];
}

/* What is wrong with a member's status; NULL if nothing is. */
static const char *status_fault(const member_check *check, int64_t i) {
    const int32_t status = status_at(check->statuses, i);
    const standing expected = check->standing_of(check->context, i);
    if (status != MEMBER_OK && status != MEMBER_FLAGGED) return "has no status";
    if (status == MEMBER_OK && expected == SINGULAR) return "is singular, and was not flagged";
    return status == MEMBER_FLAGGED && expected == SOUND ? "was flagged, and is not singular"
                                                         : NULL;
}

/* Zero where no answer is due. */
static double error_of_member(const member_check *check, int64_t i) {
    const standing expected = check->standing_of(check->context, i);
    if (status_at(check->statuses, i) != MEMBER_OK || expected == SINGULAR) return 0;
    return check->error_of(check->context, i) / (expected == BORDERLINE ? BORDERLINE_ALLOWANCE : 1);
}

static void list_flagged(const gt_operand *statuses, member_naming naming, gt_verdict *verdict) {
    enum { MOST_LISTED = 12 };
    char list[MOST_LISTED * 10] = "";
    int64_t flagged = 0;
    for (int64_t i = 0; i < statuses->shape[0]; i++) {
        if (status_at(statuses, i) != MEMBER_FLAGGED || ++flagged > MOST_LISTED) continue;
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%" PRId64,
                 flagged > 1 ? ", " : "", i + naming.first);
    }
    if (!flagged) return;
    gt_metrics_set(&verdict->metrics, "flagged", (double)flagged);
    snprintf(verdict->remark, sizeof verdict->remark,
             "Flagged as singular (or not definite, for Cholesky), and written as NaN: %s%s %s%s",
             naming.word, flagged > 1 ? "s" : "", list, flagged > MOST_LISTED ? " and more" : "");
    snprintf(verdict->warning, sizeof verdict->warning,
             "there is no answer for the %" PRId64 " of %" PRId64 " members flagged as singular",
             flagged, statuses->shape[0]);
}

gt_status members_check(const gt_problem *problem, const member_check *check, gt_verdict *verdict,
                        gt_error *error) {
    double worst = 0;
    int64_t first_bad = INT64_MAX;
#pragma omp parallel for reduction(max : worst) reduction(min : first_bad)
    for (int64_t i = 0; i < check->statuses->shape[0]; i++) {
        const double found = error_of_member(check, i);
        worst = fmax(worst, isnan(found) ? INFINITY : found);
        if ((!(found <= check->tolerance) || status_fault(check, i)) && i < first_bad)
            first_bad = i;
    }
    verdict->error = worst;
    verdict->tolerance = check->tolerance;
    const member_naming naming = member_naming_of(problem);
    list_flagged(check->statuses, naming, verdict);
    if (first_bad == INT64_MAX) return GT_OK;
    if (status_fault(check, first_bad))
        return GT_FAIL(error, GT_WRONG, "%s %" PRId64 " %s", naming.word, first_bad + naming.first,
                       status_fault(check, first_bad));
    const double found = error_of_member(check, first_bad);
    if (!isfinite(found))
        return GT_FAIL(error, GT_WRONG, "%s %" PRId64 " holds NaN or infinity, or was not written",
                       naming.word, first_bad + naming.first);
    return GT_FAIL(error, GT_WRONG,
                   "%s %" PRId64 " has %.3g times the error that its conditioning allows",
                   naming.word, first_bad + naming.first, found / check->tolerance);
}

gt_status members_write(const gt_problem *problem, const gt_operand *operands,
                        const char *extension, FILE *file, gt_error *error) {
    const gt_operand *statuses = &operands[gt_op_operand_count(gt_case_op(problem->spec)) - 1],
                     *answer = statuses - 1;
    const int64_t reals = answer->strides[0] * (gt_dtype_is_complex(answer->dtype) ? 2 : 1);
    for (int64_t i = 0; i < statuses->shape[0]; i++)
        for (int64_t at = 0; at < reals && status_at(statuses, i) != MEMBER_OK; at++)
            gt_real_put(member(answer, i), gt_dtype_is_single(answer->dtype), at, NAN);
    return write_outputs(problem, operands, extension, file, error);
}
