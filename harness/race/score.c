#include "harness/race/score.h"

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

static bool is_throttled(const sample *s) { return s->throttle_reasons & THROTTLING; }

/* Where nearly all are throttled, that is how the candidate runs on this card. */
static bool sets_aside(const trial *e) {
    return 4 * (e->sample_count - e->throttled) >= e->sample_count;
}

void trial_add_sample(trial *e, const sample *taken) {
    sample *added = PUSH(e->samples, e->sample_count);
    *added = *taken;
    if (e->candidate.variant->kind == GT_CPU) added->throttle_reasons = 0;
    e->throttled += is_throttled(added);
    e->rechecked = false;
}

/* An escape shows in nearly every sample, and a leak in all. */
static cause flaw_of(const trial *e) {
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

static double weigh(const trial *e, const sample *s, double of_prepare, double of_run) {
    const bool by_clock = e->cause == CAUSE_ESCAPE;
    return of_prepare *
               ((by_clock ? s->prepare.host_s : s->prepare.timed_s) + e->unseen.prepare_s) +
           of_run * ((by_clock ? s->run.host_s : s->run.timed_s) + e->unseen.run_s);
}

double trial_score_of(const trial *e, const sample *taken, double reuse) {
    return weigh(e, taken, 1 / reuse, 1);
}

static estimate weighted(const trial *e, double of_prepare, double of_run) {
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

void trial_assess(trial *e, double reuse) {
    if (e->status != OUTCOME_OK) return;
    e->cause = flaw_of(e);
    e->score = weighted(e, 1 / reuse, 1);
}

static void warn(trial *e, const char *warning) {
    xappend(&e->reason, "%s%s", e->reason ? "; " : "", warning);
}

static void note_host(trial *e, double reuse) {
    double *values = xcalloc(e->sample_count, sizeof *values);
    for (size_t i = 0; i < e->sample_count; i++) values[i] = e->samples[i].pace_s;
    e->host_pace_s = estimate_of(values, e->sample_count).median;
    for (size_t i = 0; i < e->sample_count; i++)
        values[i] = e->samples[i].prepare.exposed_s / reuse + e->samples[i].run.exposed_s;
    e->host_share = estimate_of(values, e->sample_count).median / e->score.median;
    if (e->host_share > 1) e->host_share = 1;
    free(values);
}

void trial_conclude(trial *e, double reuse) {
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
