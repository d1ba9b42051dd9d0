#include "harness/compare/verdict.h"

#include <math.h>

const char *verdict_name(verdict v) {
    static const char *const names[] = {"broke",   "slower", "faster",  "mended",
                                        "unclear", "same",   "unpaired"};
    return names[v];
}

static estimate widened(const reading *r) {
    if (r->status != OUTCOME_OK) return (estimate){0, r->limit_s, r->limit_s, INFINITY};
    return r->score;
}

ratio ratio_of(const reading *old, const reading *new) {
    const estimate before = widened(old), after = widened(new);
    return (ratio){after.median / before.median, after.low / before.high, after.high / before.low};
}

/* Stopped at a time that says nothing against the other side's. */
static bool is_unmeasured(const reading *r, const reading *other) {
    if (r->status == OUTCOME_SKIPPED) return true;
    return r->status == OUTCOME_TIMEOUT && other->status == OUTCOME_OK &&
           r->limit_s < other->score.median;
}

verdict verdict_of(const reading *old, const reading *new, double threshold) {
    if (!old || !new) return UNPAIRED;
    const bool was_ok = old->status == OUTCOME_OK, is_ok = new->status == OUTCOME_OK,
               is_unpaired = is_unmeasured(old, new) || is_unmeasured(new, old);
    if (!is_unpaired && was_ok != is_ok) return was_ok ? BROKE : MENDED;
    const ratio r = was_ok || is_ok ? ratio_of(old, new) : (ratio){1, 1, 1};
    if (r.low > threshold) return SLOWER;
    if (r.high < 1 / threshold) return FASTER;
    if (is_unpaired) return UNPAIRED;
    return r.value > threshold || r.value < 1 / threshold ? UNCLEAR : SAME;
}
