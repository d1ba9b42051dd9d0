#include "variants/solve/direct/kin.h"

/* A shorter time may be a stall's, and costs little to measure again. */
static const double TRUSTED_S = 0.1;

gt_status kin_must_not_have_lost(const preconditioner *m, const char *name, gt_error *error) {
    const gt_case *spec = gt_plan_case(m->plan);
    const double seconds = gt_plan_finding(m->plan, name), patience = gt_plan_patience(m->plan);
    /* With the same pattern, only the first prepare has an analysis, and it is not scored. */
    if (gt_case_is(spec, "pattern", "same") || patience == 0) return GT_OK;
    if (!(seconds > fmax(TRUSTED_S, patience * gt_case_real(spec, "reuse")))) return GT_OK;
    return GT_FAIL(
        error, GT_HOPELESS,
        "to judge by a like factorisation it would take %.2g s, too long to catch the leader",
        seconds);
}

void kin_note_time(const preconditioner *m, const char *name, double seconds) {
    gt_plan_set_finding(m->plan, name, fmin(seconds, gt_plan_finding(m->plan, name)));
}
