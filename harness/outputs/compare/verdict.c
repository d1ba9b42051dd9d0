#include "harness/outputs/compare/verdict.h"

#include <math.h>

const char *verdict_name(verdict v) {
    static const char *const names[] = {"broke",   "slower", "faster",  "mended",
                                        "unclear", "same",   "missing", "untimed"};
    return names[v];
}

/* The samples of one race share the host's mood, so their interval does not show all that differs
 * between two races. In logarithms: with under three samples there is this much more doubt; the
 * other cores, whose pace is not measured, add this many widths of a CPU variant's interval, up to
 * a factor of two; and a time whose interval is narrow is plainly not at the host's mercy, so this
 * many widths are the most. */
static const double FEW_SAMPLES_DOUBT = 0.1, CPU_WIDTHS = 2, MOST_WIDTHS = 10;

/* How much of `slow` being slower than `fast` the host could explain, as a factor. */
static double excuse(const reading *slow, const reading *fast) {
    const double share = fmax(slow->host_share, fast->host_share),
                 urgency = fmax(0, log(slow->host_pace_s / fast->host_pace_s)),
                 width = log(
                     fmax(slow->score.high / slow->score.low, fast->score.high / fast->score.low));
    if (slow->score.count < 3 || fast->score.count < 3)
        return exp(share * (urgency + FEW_SAMPLES_DOUBT));
    return exp(
        fmin(share * urgency + (slow->on_cpu || fast->on_cpu ? fmin(CPU_WIDTHS * width, M_LN2) : 0),
             MOST_WIDTHS * width));
}

ratio ratio_of(const reading *old, const reading *new) {
    const estimate *before = &old->score, *after = &new->score;
    if (old->status != OUTCOME_OK)
        return (ratio){after->median / old->limit_s, 0, after->high / old->limit_s};
    if (new->status != OUTCOME_OK)
        return (ratio){new->limit_s / before->median, new->limit_s / before->high, INFINITY};
    return (ratio){after->median / before->median, after->low / before->high / excuse(new, old),
                   after->high / before->low * excuse(old, new)};
}

static bool is_timed(const reading *r) {
    return r && r->status == OUTCOME_OK && r->score.median > 0;
}

/* Against one that has a time. A time-out may have come before that time, and says nothing then. */
static bool has_failed(const reading *r, const reading *other) {
    if (r->status == OUTCOME_TIMEOUT) return !(r->limit_s < other->score.median);
    return r->status != OUTCOME_OK && (r->status != OUTCOME_SKIPPED || r->cause == CAUSE_NO_GPU);
}

verdict verdict_of(const reading *old, const reading *new, double threshold) {
    const bool was_timed = is_timed(old);
    if (!old || !new || (!was_timed && !is_timed(new))) return was_timed ? MISSING : UNTIMED;
    if (was_timed ? has_failed(new, old) : has_failed(old, new)) return was_timed ? BROKE : MENDED;
    const ratio r = ratio_of(old, new);
    if (r.low > threshold) return SLOWER;
    if (r.high < 1 / threshold) return FASTER;
    if (!was_timed || !is_timed(new)) return was_timed && isnan(new->limit_s) ? MISSING : UNTIMED;
    return r.value > threshold || r.value < 1 / threshold ? UNCLEAR : SAME;
}
