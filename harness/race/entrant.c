#include "harness/race/entrant.h"

#include "harness/util/alloc.h"
#include "harness/util/units.h"

#include <math.h>
#include <stdlib.h>

/* Waiting for an idle device takes less than this, even after a long step has left the host cold.
 */
static const double ESCAPE_FLOOR_S = 100e-6, ESCAPE_SHARE = 0.02;

/* One sample may be a stall of the host, or a library's cache filling. */
enum { FEWEST_FOR_A_FLAW = 3 };

/* NVML's reasons for slowing the clock under load: the power cap, heat, and the hardware's brakes.
 */
static const uint64_t THROTTLING = 0x4U | 0x8U | 0x20U | 0x40U | 0x80U;

entrant *entrants_add(entrants *list, const gt_candidate *candidate, int rank) {
    entrant *added = xcalloc(1, sizeof *added);
    *PUSH(list->items, list->count) = added;
    *added = (entrant){.candidate = *candidate,
                       .rank = rank,
                       .limit_s = NAN,
                       .first_s = NAN,
                       .verdict = {.error = NAN, .tolerance = NAN},
                       .score = estimate_of(NULL, 0),
                       .prepare_s = NAN,
                       .run_s = NAN,
                       .host_share = NAN,
                       .host_pace_s = NAN};
    gt_candidate_name(candidate, added->name);
    return added;
}

entrant *entrants_find(const entrants *list, const gt_candidate *candidate) {
    for (size_t i = 0; i < list->count; i++)
        if (gt_candidate_equals(&list->items[i]->candidate, candidate)) return list->items[i];
    return NULL;
}

void entrants_remove(entrants *list, size_t index) {
    free(list->items[index]->reason);
    free(list->items[index]->samples);
    free(list->items[index]);
    for (list->count--; index < list->count; index++) list->items[index] = list->items[index + 1];
}

void entrants_clear(entrants *list) {
    while (list->count) entrants_remove(list, list->count - 1);
    free(list->items);
    list->items = NULL;
}

static int in_fixed_order(const void *left, const void *right) {
    const entrant *a = *(entrant *const *)left, *b = *(entrant *const *)right;
    int order = a->rank - b->rank;
    for (int i = 0; i < GT_MAX_PARAMS && order == 0; i++)
        order = a->candidate.choice[i] - b->candidate.choice[i];
    return order;
}

void entrants_sort(entrants *list) {
    if (list->count) qsort(list->items, list->count, sizeof(entrant *), in_fixed_order);
}

void entrant_retire(entrant *e, outcome status, cause why, const char *reason) {
    char *kept = xstrdup(reason);
    free(e->reason);
    e->status = status;
    e->cause = why;
    e->reason = kept;
    e->score = estimate_of(NULL, 0);
}

void entrant_reinstate(entrant *e) { entrant_retire(e, OUTCOME_OK, CAUSE_NONE, NULL); }

static bool is_throttled(const sample *s) { return s->throttle_reasons & THROTTLING; }

/* Where nearly all are throttled, that is how the candidate runs on this card. */
static bool sets_aside(const entrant *e) {
    return 4 * (e->sample_count - e->throttled) >= e->sample_count;
}

void entrant_add_sample(entrant *e, const sample *taken) {
    sample *added = PUSH(e->samples, e->sample_count);
    *added = *taken;
    if (e->candidate.variant->kind == GT_CPU) added->throttle_reasons = 0;
    e->throttled += is_throttled(added);
    e->rechecked = false;
}

/* An escape shows in nearly every sample, and a leak in all. */
static cause flaw_of(const entrant *e) {
    size_t escapes = 0, leaks = 0;
    for (const sample *s = e->samples; s < e->samples + e->sample_count; s++) {
        escapes += fmax(s->prepare.escaped_s, s->run.escaped_s) >
                   ESCAPE_FLOOR_S + ESCAPE_SHARE * (s->prepare.timed_s + s->run.timed_s);
        leaks += s->leaked_bytes[GT_HOST] || s->leaked_bytes[GT_DEVICE];
    }
    const bool has_enough = e->sample_count >= FEWEST_FOR_A_FLAW;
    if (e->out_of_order || (has_enough && 5 * escapes > 4 * e->sample_count)) return CAUSE_ESCAPE;
    if (e->unseen.remembers) return CAUSE_REMEMBERS;
    return has_enough && leaks == e->sample_count ? CAUSE_LEAK : CAUSE_NONE;
}

static double weigh(const entrant *e, const sample *s, double of_prepare, double of_run) {
    const bool by_clock = e->cause == CAUSE_ESCAPE;
    return of_prepare *
               ((by_clock ? s->prepare.host_s : s->prepare.timed_s) + e->unseen.prepare_s) +
           of_run * ((by_clock ? s->run.host_s : s->run.timed_s) + e->unseen.run_s);
}

double entrant_score_of(const entrant *e, const sample *taken, double reuse) {
    return weigh(e, taken, 1 / reuse, 1);
}

static estimate weighted(const entrant *e, double of_prepare, double of_run) {
    double *scores = xcalloc(e->sample_count, sizeof *scores);
    size_t count = 0;
    for (const sample *s = e->samples; s < e->samples + e->sample_count; s++) {
        if (is_throttled(s) && sets_aside(e)) continue;
        scores[count++] = weigh(e, s, of_prepare, of_run);
    }
    const estimate found = estimate_of(scores, count);
    free(scores);
    return found;
}

void entrant_assess(entrant *e, double reuse) {
    if (e->status != OUTCOME_OK) return;
    e->cause = flaw_of(e);
    e->score = weighted(e, 1 / reuse, 1);
}

static void warn(entrant *e, const char *warning) {
    xappend(&e->reason, "%s%s", e->reason ? "; " : "", warning);
}

static void note_host(entrant *e, double reuse) {
    double *values = xcalloc(e->sample_count, sizeof *values);
    for (size_t i = 0; i < e->sample_count; i++) values[i] = e->samples[i].pace_s;
    e->host_pace_s = estimate_of(values, e->sample_count).median;
    for (size_t i = 0; i < e->sample_count; i++)
        values[i] = e->samples[i].prepare.exposed_s / reuse + e->samples[i].run.exposed_s;
    e->host_share = estimate_of(values, e->sample_count).median / e->score.median;
    if (e->host_share > 1) e->host_share = 1;
    free(values);
}

void entrant_conclude(entrant *e, double reuse) {
    if (e->status != OUTCOME_OK) return;
    note_host(e, reuse);
    e->prepare_s = weighted(e, 1, 0).median;
    e->run_s = weighted(e, 0, 1).median;
    if (e->won && e->verdict.warning[0]) warn(e, e->verdict.warning);
    if (e->cause == CAUSE_ESCAPE)
        warn(e, "work escaped its stream, so it is scored by the host's clock, and ranks last");
    const double added_s = e->unseen.prepare_s / reuse + e->unseen.run_s;
    if (added_s > 0) {
        char *mark =
            xformat("its time depends on having seen the inputs: new ones take %s longer, "
                    "which its score includes%s",
                    say_time(added_s).text, e->unseen.remembers ? ", and it ranks last" : "");
        warn(e, mark);
        free(mark);
    }
    if (e->cause == CAUSE_LEAK) {
        const size_t *leaked = e->samples[e->sample_count - 1].leaked_bytes;
        const bool on_device = leaked[GT_DEVICE] > 0;
        char *leak =
            xformat("it leaks %s of %s memory in each sample, so it ranks last",
                    say_bytes((double)leaked[on_device]).text, on_device ? "device" : "host");
        warn(e, leak);
        free(leak);
    }
    if (e->throttled) gt_metrics_set(&e->verdict.metrics, "throttled", (double)e->throttled);
    if (!sets_aside(e)) warn(e, "the card was throttled in too many samples to set them aside");
}
