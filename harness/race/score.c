#include "harness/race/score.h"

#include "harness/library/core/candidate.h"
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
static bool sets_aside(const trial *t) {
    return 4 * (t->sample_count - t->throttled) >= t->sample_count;
}

void trial_add_sample(trial *t, const sample *taken) {
    sample *added = PUSH(t->samples, t->sample_count);
    *added = *taken;
    if (variant_is_on_host(t->candidate.variant)) added->throttle_reasons = 0;
    t->throttled += is_throttled(added);
    t->rechecked = false;
}

/* An escape shows in nearly every sample, and a leak in all. */
static cause flaw_of(const trial *t) {
    size_t escapes = 0, leaks = 0;
    for (const sample *s = t->samples; s < t->samples + t->sample_count; s++) {
        escapes += fmax(s->prepare.escaped_s, s->run.escaped_s) >
                   ESCAPE_FLOOR_S + ESCAPE_SHARE * (s->prepare.timed_s + s->run.timed_s);
        leaks += s->leaked_bytes[GT_HOST] || s->leaked_bytes[GT_DEVICE];
    }
    const bool has_enough = t->sample_count >= FEWEST_FOR_A_FLAW;
    if (t->out_of_order || (has_enough && 5 * escapes > 4 * t->sample_count)) return CAUSE_ESCAPE;
    if (t->unseen.remembers) return CAUSE_REMEMBERS;
    return has_enough && leaks == t->sample_count ? CAUSE_LEAK : CAUSE_NONE;
}

static double weigh(const trial *t, const sample *s, double of_prepare, double of_run) {
    const bool by_clock = t->cause == CAUSE_ESCAPE;
    return of_prepare *
               ((by_clock ? s->prepare.host_s : s->prepare.timed_s) + t->unseen.prepare_s) +
           of_run * ((by_clock ? s->run.host_s : s->run.timed_s) + t->unseen.run_s);
}

double trial_score_of(const trial *t, const sample *taken, double reuse) {
    return weigh(t, taken, 1 / reuse, 1);
}

static estimate weighted(const trial *t, double of_prepare, double of_run) {
    double *scores = xcalloc(t->sample_count, sizeof *scores);
    size_t count = 0;
    for (const sample *s = t->samples; s < t->samples + t->sample_count; s++) {
        if (is_throttled(s) && sets_aside(t)) continue;
        scores[count++] = weigh(t, s, of_prepare, of_run);
    }
    const estimate found = estimate_of(scores, count);
    free(scores);
    return found;
}

void trial_assess(trial *t, double reuse) {
    if (t->status != OUTCOME_OK) return;
    t->cause = flaw_of(t);
    t->score = weighted(t, 1 / reuse, 1);
}

static void warn(trial *t, const char *warning) {
    xappend(&t->reason, "%s%s", t->reason ? "; " : "", warning);
}

static void note_host(trial *t, double reuse) {
    double *values = xcalloc(t->sample_count, sizeof *values);
    for (size_t i = 0; i < t->sample_count; i++) values[i] = t->samples[i].pace_s;
    t->host_pace_s = estimate_of(values, t->sample_count).median;
    for (size_t i = 0; i < t->sample_count; i++)
        values[i] = t->samples[i].prepare.exposed_s / reuse + t->samples[i].run.exposed_s;
    t->host_share = estimate_of(values, t->sample_count).median / t->score.median;
    if (t->host_share > 1) t->host_share = 1;
    free(values);
}

void trial_conclude(trial *t, double reuse) {
    if (t->status != OUTCOME_OK) return;
    note_host(t, reuse);
    t->prepare_s = weighted(t, 1, 0).median;
    t->run_s = weighted(t, 0, 1).median;
    if (t->won && t->verdict.warning[0]) warn(t, t->verdict.warning);
    if (t->cause == CAUSE_ESCAPE)
        warn(t, "work escaped its stream, so it is scored by the host's clock, and ranks last");
    const double added_s = t->unseen.prepare_s / reuse + t->unseen.run_s;
    if (added_s > 0) {
        char *mark =
            xformat("its time depends on having seen the inputs: new ones take %s longer, "
                    "which its score includes%s",
                    say_time(added_s).text, t->unseen.remembers ? ", and it ranks last" : "");
        warn(t, mark);
        free(mark);
    }
    if (t->cause == CAUSE_LEAK) {
        const size_t *leaked = t->samples[t->sample_count - 1].leaked_bytes;
        const bool on_device = leaked[GT_DEVICE] > 0;
        char *leak =
            xformat("it leaks %s of %s memory in each sample, so it ranks last",
                    say_bytes((double)leaked[on_device]).text, on_device ? "device" : "host");
        warn(t, leak);
        free(leak);
    }
    if (t->throttled) gt_metrics_set(&t->verdict.metrics, "throttled", (double)t->throttled);
    if (!sets_aside(t)) warn(t, "the card was throttled in too many samples to set them aside");
}
