#include "harness/drivers/bench/suite.h"

#include "harness/drivers/bench/shim.h"
#include "harness/util/clock.h"
#include "harness/util/output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_IN_A_CASE = 4096, MOST_FILTERED = 1000000, PILOT_SAMPLES = 5 };

static const double PILOT_S = 0.1;

/* A repetition that takes this many times its wall time has slowed since its pilot, and is given
 * up. */
static const double OVERRUN = 3;

typedef struct benchmark {
    suite *suite;
    suite_case *of;
    trial *trial;
    int64_t iterations; /* 0 until the pilot */
    size_t first;       /* sample of this repetition */
    double until;
    bool is_stored; /* and it has nothing new */
} benchmark;

struct suite_case {
    const sweep_case *item;
    settings settings;
    trial_list trials;
    benchmark *benchmarks; /* one for each trial */
};

static char *name_of(const sweep_case *item, const char *candidate) {
    char *name = xformat("%s/%s", item->label, candidate);
    for (char *space = NULL; (space = strchr(name, ' '));) *space = '/';
    return name;
}

static void enter_selected(const suite *s, suite_case *c, const gt_candidate *candidate) {
    char own[GT_CANDIDATE_NAME_SIZE];
    gt_candidate_name(candidate, own);
    char *name = name_of(c->item, own);
    if (bench_flags_select(s->flags, name) && !trials_find(&c->trials, candidate))
        trials_add(&c->trials, candidate, 0);
    free(name);
}

gt_status suite_add(suite *s, const sweep_case *item, const settings *chosen,
                    const space_list *named, gt_error *error) {
    suite_case *c = *PUSH(s->cases, s->count) = xcalloc(1, sizeof *c);
    *c = (suite_case){.item = item, .settings = *chosen};
    gt_candidate next;
    for (size_t i = 0, walked = 0; i < named->count; i++) {
        for (bool more = space_first(&named->items[i], &next); more;
             more = space_next(&named->items[i], &next)) {
            enter_selected(s, c, &next);
            if (c->trials.count > MOST_IN_A_CASE || ++walked > MOST_FILTERED)
                return GT_FAIL(error, GT_INVALID,
                               "%s has over %d candidates; pin parameters with --variants",
                               item->label, MOST_IN_A_CASE);
        }
        GT_TRY(space_walk_status(&named->items[i], &next, error));
    }
    c->benchmarks = xcalloc(c->trials.count, sizeof *c->benchmarks);
    for (size_t i = 0; i < c->trials.count; i++)
        c->benchmarks[i] = (benchmark){.suite = s, .of = c, .trial = c->trials.items[i]};
    return GT_OK;
}

bool suite_is_empty(const suite *s) {
    for (size_t i = 0; i < s->count; i++)
        if (s->cases[i]->trials.count) return false;
    return true;
}

/* The samples and failures since the case was last stored. */
static gt_status store_news(suite *s, suite_case *c, gt_error *error) {
    const double reuse = gt_case_real(c->item->spec, "reuse");
    trial_list news = {0};
    for (benchmark *b = c->benchmarks; b < c->benchmarks + c->trials.count; b++) {
        if (b->is_stored || (b->trial->status == OUTCOME_OK && !b->trial->sample_count)) continue;
        trial_assess(b->trial, reuse);
        trial_conclude(b->trial, reuse);
        *PUSH(news.items, news.count) = b->trial;
        b->is_stored = true;
    }
    const gt_status status =
        news.count ? record_case(s->recorder, c->item, &(race_facts){.seed = c->settings.seed},
                                 &news, error)
                   : GT_OK;
    free(news.items);
    return status;
}

static void open_case(suite *s, suite_case *c) {
    s->current = c;
    s->rules.step_context = (step_context){s->worker, c->settings.timeout};
    s->alive = (active_set){.rules = &s->rules};
    session_set_case(s->worker, c->item->spec, c->item->label, c->settings.seed);
}

/* Plans stay alive for as long as they fit together, so that none is made twice. */
static gt_status make_room(suite *s, trial *t, gt_error *error) {
    if (active_set_has(&s->alive, t)) return GT_OK;
    if (!active_set_has_room(&s->alive, t)) GT_TRY(active_set_thin(&s->alive, NULL, error));
    s->alive.trials[s->alive.count++] = t;
    return GT_OK;
}

static gt_status check_case(suite *s, suite_case *c, gt_error *error) {
    const step_context *on = &s->rules.step_context;
    size_t counts[OUTCOMES] = {0};
    open_case(s, c);
    for (size_t i = 0; i < c->trials.count; i++) {
        trial *t = c->trials.items[i];
        GT_TRY(step_qualify(on, t, NULL, error));
        if (t->status == OUTCOME_OK) GT_TRY(step_recheck(on, t, false, error));
        GT_TRY(t->status == OUTCOME_OK ? make_room(s, t, error) : step_drop(on, t, error));
        counts[t->status]++;
        if (t->status != OUTCOME_OK && t->status != OUTCOME_DECLINED &&
            t->status != OUTCOME_SKIPPED)
            fprintf(stderr, "%s: %s %s: %s\n", c->item->label, t->name, outcome_name(t->status),
                    t->reason);
    }
    const char *lead = c->item->label;
    for (int status = 0; status < OUTCOMES; status++) {
        if (!counts[status]) continue;
        fprintf(stderr, "%s%s %zu %s", lead, lead[0] ? ":" : ",", counts[status],
                outcome_name(status));
        lead = "";
    }
    if (c->trials.count) fputc('\n', stderr);
    return GT_OK;
}

static double last_score(const benchmark *b) {
    const trial *t = b->trial;
    return trial_score_of(t, &t->samples[t->sample_count - 1], session_reuse(b->suite->worker));
}

/* Samples that do not count: they are the warm-up, and show how many will fit. */
static gt_status run_pilot(benchmark *b, gt_error *error) {
    const bench_flags *flags = b->suite->flags;
    trial *t = b->trial;
    double warmed_s = 0, walls[PILOT_SAMPLES];
    do {
        const double before = t->sampling_s;
        GT_TRY(step_sample(&b->suite->rules.step_context, t, error));
        if (t->status != OUTCOME_OK) return GT_OK;
        walls[(t->sample_count - 1) % PILOT_SAMPLES] = t->sampling_s - before;
        warmed_s += last_score(b);
    } while (warmed_s < flags->warm_up_s
                 ? t->sampling_s < fmax(flags->wall_time_s, flags->warm_up_s)
                 : t->sample_count < PILOT_SAMPLES && t->sampling_s < PILOT_S);
    trial_assess(t, session_reuse(b->suite->worker));
    const double wall_s = estimate_of(walls, t->sample_count < PILOT_SAMPLES ? t->sample_count
                                                                             : PILOT_SAMPLES)
                              .median,
                 wanted = flags->iterations ? (double)flags->iterations
                                            : ceil(flags->min_time_s / t->score.median);
    b->iterations = (int64_t)fmax(1, fmin(wanted, flags->wall_time_s / wall_s));
    t->sample_count = t->throttled = 0;
    return GT_OK;
}

static gt_status set_up(benchmark *b, gt_error *error) {
    suite *s = b->suite;
    trial *t = b->trial;
    if (s->current != b->of) {
        GT_TRY(store_news(s, s->current, error));
        open_case(s, b->of);
    }
    if (b->is_stored) {
        t->sample_count = t->throttled = 0;
        trial_reject(t, OUTCOME_OK, t->cause, NULL);
        b->is_stored = false;
    }
    GT_TRY(session_load(s->worker, 0, error));
    GT_TRY(make_room(s, t, error));
    GT_TRY(step_warm(&s->rules.step_context, t, error));
    return b->iterations ? GT_OK : run_pilot(b, error);
}

static bool can_go_on(const benchmark *b) {
    return b->suite->status == GT_OK && b->trial->status == OUTCOME_OK;
}

static int64_t begin(void *context) {
    benchmark *b = context;
    if (can_go_on(b)) b->suite->status = set_up(b, &b->suite->error);
    b->first = b->trial->sample_count;
    b->until = clock_now() + OVERRUN * b->suite->flags->wall_time_s + 1;
    return can_go_on(b) ? b->iterations : 0;
}

static double iterate(void *context) {
    benchmark *b = context;
    if (clock_now() > b->until)
        trial_reject(b->trial, OUTCOME_TIMEOUT, CAUSE_NONE,
                     "it slowed down, and ran far past its --wall-time");
    if (can_go_on(b))
        b->suite->status = step_sample(&b->suite->rules.step_context, b->trial, &b->suite->error);
    return can_go_on(b) ? last_score(b) : NAN;
}

static shim_summary end(void *context) {
    const benchmark *b = context;
    const trial *t = b->trial;
    if (!can_go_on(b))
        return (shim_summary){.ends_all = b->suite->status != GT_OK, .failure = t->reason};
    const size_t count = t->sample_count - b->first;
    double *scores = xcalloc(count, sizeof *scores);
    for (size_t i = 0; i < count; i++)
        scores[i] = trial_score_of(t, &t->samples[b->first + i], session_reuse(b->suite->worker));
    const double median_s = estimate_of(scores, count).median;
    free(scores);
    return (shim_summary){b->of->item->flops, b->of->item->bytes, median_s, false, NULL};
}

static size_t register_case(suite_case *c) {
    static const shim_steps steps = {begin, iterate, end};
    size_t count = 0;
    for (benchmark *b = c->benchmarks; b < c->benchmarks + c->trials.count; b++) {
        if (b->trial->status != OUTCOME_OK) continue;
        char *name = name_of(c->item, b->trial->name);
        shim_register(name, &steps, b);
        free(name);
        count++;
    }
    return count;
}

static gt_status conclude(suite *s, gt_error *error) {
    size_t unanswered = 0;
    for (size_t i = 0; i < s->count; i++) {
        size_t counts[OUTCOMES] = {0};
        for (size_t j = 0; j < s->cases[i]->trials.count; j++)
            counts[s->cases[i]->trials.items[j]->status]++;
        unanswered += outcomes_lack_correct(counts);
        GT_TRY(store_news(s, s->cases[i], error));
    }
    if (s->status != GT_OK) return GT_FAIL(error, s->status, "%s", s->error.message);
    return unanswered_status(unanswered, error);
}

gt_status suite_run(suite *s, gt_error *error) {
    size_t registered = 0;
    /* Backwards, so that the first case is still open when its benchmarks start. */
    for (size_t i = s->count; i-- > 0;) {
        const gt_status status = check_case(s, s->cases[i], error);
        if (status != GT_OK) return GT_CONTEXT(error, status, "%s", s->cases[i]->item->label);
    }
    for (size_t i = 0; i < s->count; i++) registered += register_case(s->cases[i]);
    const environment *machine = &s->worker->environment;
    for (int i = 0; i < machine->fact_count; i++)
        shim_add_context(machine->facts[i].name, machine->facts[i].value);
    if (registered) shim_run();
    const gt_status status = conclude(s, error);
    if (!registered && status == GT_OK)
        return GT_FAIL(error, GT_INVALID,
                       "every candidate was skipped, so there is nothing to run");
    if (registered && s->status == GT_OK && s->flags->out && !s->flags->only_lists)
        GT_TRY(output_write(s->flags->out, output_copy, s->flags->draft, error));
    return status;
}

void suite_clear(suite *s) {
    for (size_t i = 0; i < s->count; i++) {
        trials_clear(&s->cases[i]->trials);
        free(s->cases[i]->benchmarks);
        free(s->cases[i]);
    }
    free(s->cases);
}
