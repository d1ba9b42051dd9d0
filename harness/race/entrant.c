#include "harness/race/entrant.h"

#include "harness/util/alloc.h"

#include <math.h>
#include <stdlib.h>

/* The two clocks differ by this much through jitter alone, most after a long wait. */
static const double ESCAPE_FLOOR_S = 40e-6, ESCAPE_SHARE = 0.02;

const char *outcome_name(outcome status) {
    static const char *const names[] = {"ok",      "wrong",   "failed", "declined",
                                        "crashed", "timeout", "skipped"};
    return names[status];
}

void entrants_list(entrants *out, const gt_registry *registry, const gt_op *op) {
    const gt_variant *variant = NULL;
    for (int i = 0; (variant = gt_registry_variant(registry, op, i)); i++) {
        gt_candidate candidate;
        for (bool more = gt_candidate_first(variant, &candidate); more;
             more = gt_candidate_next(&candidate)) {
            entrant *added = PUSH(out->items, out->count);
            *added = (entrant){.candidate = candidate,
                               .verdict = {.error = NAN, .tolerance = NAN},
                               .score = estimate_of(NULL, 0),
                               .prepare_s = NAN,
                               .run_s = NAN};
            gt_candidate_name(&candidate, added->name);
        }
    }
}

void entrants_clear(entrants *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].reason);
        free(list->items[i].samples);
    }
    free(list->items);
    *list = (entrants){0};
}

bool entrant_is_named(const entrant *e, char *const *patterns, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (gt_candidate_matches(&e->candidate, patterns[i])) return true;
    return count == 0;
}

void entrant_retire(entrant *e, outcome status, const char *reason) {
    free(e->reason);
    e->status = status;
    e->reason = xstrdup(reason);
    e->score = estimate_of(NULL, 0);
    e->prepare_s = e->run_s = NAN;
}

void entrant_heed_warning(entrant *e) {
    if (!e->verdict.warning[0]) return;
    char *both =
        xformat("%s%s%s", e->verdict.warning, e->reason ? "; " : "", e->reason ? e->reason : "");
    free(e->reason);
    e->reason = both;
}

/* An escape shows in nearly every sample, and a stall of the host in few: hence the interval's low
 * end. */
static bool step_escapes(const entrant *e, bool in_run, double *scratch) {
    for (size_t i = 0; i < e->sample_count; i++) {
        const timing *step = in_run ? &e->samples[i].run : &e->samples[i].prepare;
        scratch[i] = step->escaped_s - ESCAPE_SHARE * step->timed_s;
    }
    return estimate_of(scratch, e->sample_count).low > ESCAPE_FLOOR_S;
}

static estimate weighted(const entrant *e, double of_prepare, double of_run, double *scratch) {
    for (size_t i = 0; i < e->sample_count; i++) {
        const sample *s = &e->samples[i];
        scratch[i] = e->escaped ? of_prepare * s->prepare.host_s + of_run * s->run.host_s
                                : of_prepare * s->prepare.timed_s + of_run * s->run.timed_s;
    }
    return estimate_of(scratch, e->sample_count);
}

void entrant_add_sample(entrant *e, const sample *taken, double reuse) {
    *PUSH(e->samples, e->sample_count) = *taken;
    double *scratch = xcalloc(e->sample_count, sizeof *scratch);
    e->escaped = step_escapes(e, false, scratch) || step_escapes(e, true, scratch);
    e->score = weighted(e, 1 / reuse, 1, scratch);
    e->prepare_s = weighted(e, 1, 0, scratch).median;
    e->run_s = weighted(e, 0, 1, scratch).median;
    free(scratch);
    free(e->reason);
    e->reason =
        xstrdup(e->escaped ? "work escaped its stream, so it is scored by the host's clock" : NULL);
}
