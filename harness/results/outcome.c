#include "harness/results/outcome.h"

#include "harness/util/units.h"

#include <string.h>

const char *outcome_name(outcome status) {
    static const char *const names[] = {"ok",      "wrong",   "failed", "declined",
                                        "crashed", "timeout", "skipped"};
    return names[status];
}

outcome outcome_named(const char *name) {
    int status = OUTCOME_OK;
    while (status < OUTCOME_SKIPPED && strcmp(name, outcome_name(status)) != 0) status++;
    return status;
}

bool outcomes_lack_correct(const size_t counts[OUTCOMES]) {
    for (int status = OUTCOME_WRONG; status < OUTCOME_SKIPPED && !counts[OUTCOME_OK]; status++)
        if (counts[status] && (status != OUTCOME_DECLINED || !counts[OUTCOME_SKIPPED])) return true;
    return false;
}

gt_status unanswered_status(size_t cases, gt_error *error) {
    if (cases == 0) return GT_OK;
    return GT_FAIL(error, GT_WRONG, "no candidate is correct in %zu case%s", cases,
                   plural((double)cases));
}

const char *cause_name(cause why) {
    static const char *const names[] = {NULL,     "no-gpu",    "budget", "hopeless", "memory",
                                        "inputs", "duplicate", "escape", "leak",     "remembers"};
    return names[why];
}

cause cause_named(const char *name) {
    for (int why = CAUSE_NONE + 1; name && why < CAUSES; why++)
        if (strcmp(name, cause_name(why)) == 0) return why;
    return CAUSE_NONE;
}
