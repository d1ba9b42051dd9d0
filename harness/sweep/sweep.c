#include "harness/sweep/sweep.h"

#include "harness/race/race.h"
#include "harness/store/record.h"
#include "harness/sweep/progress.h"
#include "harness/sweep/selection.h"
#include "harness/sweep/summary.h"
#include "harness/table/formats.h"
#include "harness/util/clock.h"
#include "harness/util/interrupt.h"
#include "harness/util/units.h"

#include <math.h>
#include <stdlib.h>

static const double DEFAULT_TIMEOUT_S = 30;

/* The most time that telling the leaders of a case apart may take; under a budget, half the case's
 * share if that is less. */
static const double SAMPLING_S = 1;

typedef struct sweep {
    const gt_registry *registry;
    session *worker;
    const sweep_options *options;
    recorder recorder;
    progress bar;
    device_results shown; /* the cases so far */
    size_t raced, unfunded, reused;
} sweep;

static settings settings_for(const sweep_options *options, const group *of) {
    const settings *over = &options->settings, *own = &of->settings;
    return (settings){.variants = over->variants.count ? over->variants : own->variants,
                      .power = over->power || own->power,
                      .timeout = over->timeout  ? over->timeout
                                 : own->timeout ? own->timeout
                                                : DEFAULT_TIMEOUT_S,
                      .seed = over->has_seed  ? over->seed
                              : own->has_seed ? own->seed
                                              : DEFAULT_SEED};
}

/* A run is recorded only once there is something to put in it. */
static gt_status ensure_run(sweep *s, gt_error *error) {
    if (s->recorder.run_id) return GT_OK;
    reply got;
    GT_TRY(session_request(s->worker, ASK_CEILINGS, "", &got, error));
    const settings *given = &s->options->settings;
    return record_run(&s->recorder, &s->worker->environment, &got.metrics, s->options->command,
                      given->has_seed ? given->seed : DEFAULT_SEED, error);
}

static gt_status race(sweep *s, const sweep_case *item, size_t index, const settings *chosen,
                      entrants *field, gt_error *error) {
    const double share = (s->options->deadline - clock_now()) / (double)(s->bar.total - index);
    const race_rules rules = {.track = {s->worker, chosen->timeout, chosen->power},
                              .sampling_s = fmax(1e-3, fmin(SAMPLING_S, share / 2)),
                              .on_progress = progress_update,
                              .context = &s->bar};
    session_set_case(s->worker, item->spec, chosen->seed);
    progress_begin_case(&s->bar, index, item->label);
    const gt_status status = race_run(&rules, field, error);
    progress_end_case(&s->bar);
    for (size_t i = 0; i < field->count; i++)
        if (field->items[i].won && field->items[i].verdict.remark[0])
            fprintf(stderr, "%s: %s\n", item->label, field->items[i].verdict.remark);
    s->raced++;
    if (status == GT_INVALID) {
        /* Inputs with no answer, such as one that overflows, are no reason to lose the other cases.
         */
        for (size_t i = 0; i < field->count; i++)
            entrant_retire(&field->items[i], OUTCOME_FAILED, error->message);
        return GT_OK;
    }
    return status == GT_OK || interrupt_signal() ? status
                                                 : GT_CONTEXT(error, status, "%s", item->label);
}

static gt_status measure(sweep *s, const sweep_case *item, size_t index, entrants *field,
                         gt_error *error) {
    const settings chosen = settings_for(s->options, item->group);
    const selection rules = {&chosen, s->options->fresh, s->worker->environment.has_gpu,
                             clock_now() < s->options->deadline};
    case_results known = {0};
    const gt_status status =
        results_of_case(s->recorder.db, s->worker->environment.device, item->key, &known, error);
    entrants_list(field, s->registry, gt_case_op(item->spec));
    selection_apply(&rules, &known, field);
    case_results_clear(&known);
    GT_TRY(status);

    if (field->count) GT_TRY(ensure_run(s, error));
    if (field->count && rules.has_budget) GT_TRY(race(s, item, index, &chosen, field, error));
    s->unfunded += field->count && !rules.has_budget;
    return record_case(&s->recorder, item, &chosen, field, error);
}

static gt_status sweep_one(sweep *s, const sweep_case *item, size_t index, gt_error *error) {
    if (interrupt_signal()) return GT_FAIL(error, GT_FAILED, "interrupted");
    entrants field = {0};
    const gt_status status = measure(s, item, index, &field, error);
    const bool from_database = field.count == 0;
    entrants_clear(&field);
    GT_TRY(status);
    case_results *results = PUSH(s->shown.cases, s->shown.count);
    GT_TRY(
        results_of_case(s->recorder.db, s->worker->environment.device, item->key, results, error));
    s->reused += from_database && results->count;
    summary_write(stdout, results, from_database && results->count);
    fflush(stdout);
    return GT_OK;
}

static gt_status sweep_all(sweep *s, const cases *list, gt_error *error) {
    const environment *machine = &s->worker->environment;
    GT_TRY(record_machine(&s->recorder, s->registry, machine, error));
    fprintf(stderr, "Sweeping %zu case%s on %s\n", list->count, plural((double)list->count),
            machine->device);
    if (!machine->has_gpu)
        fprintf(stderr, "There is %s. The GPU variants are skipped.\n", machine->no_gpu);
    for (size_t i = 0; i < list->count; i++) GT_TRY(sweep_one(s, &list->items[i], i, error));
    if (list->count > 1) table_write_winners(stdout, &s->shown);
    fflush(stdout);

    fprintf(stderr, "Measured %zu case%s in %s", s->raced, plural((double)s->raced),
            say_time(clock_now() - s->bar.began).text);
    if (s->reused)
        fprintf(stderr, "; %zu already in the database (--fresh measures again)", s->reused);
    if (s->unfunded)
        fprintf(stderr, "; %zu left when the budget ran out (the same command goes on)",
                s->unfunded);
    fprintf(stderr, "\nDatabase: %s\n", s->options->database);
    return GT_OK;
}

gt_status sweep_run(const gt_registry *registry, session *worker, const cases *list,
                    const sweep_options *options, size_t *bad_news, gt_error *error) {
    sweep s = {.registry = registry,
               .worker = worker,
               .options = options,
               .bar = progress_start(list->count, options->deadline)};
    GT_TRY(store_open(options->database, true, &s.recorder.db, error));
    const gt_status status = sweep_all(&s, list, error);
    if (status != GT_OK && interrupt_signal())
        gt_error_set(
            error,
            "interrupted; the finished cases are in %s, and the same command goes on from there",
            options->database);
    for (size_t i = 0; i < s.shown.count; i++) {
        *bad_news += selection_is_bad_news(&s.shown.cases[i]);
        case_results_clear(&s.shown.cases[i]);
    }
    free(s.shown.cases);
    return store_close(s.recorder.db, status, error);
}

void sweep_preview(const gt_registry *registry, const cases *list, const sweep_options *options) {
    size_t total = 0;
    for (size_t i = 0; i < list->count; i++) {
        const settings chosen = settings_for(options, list->items[i].group);
        entrants field = {0};
        entrants_list(&field, registry, gt_case_op(list->items[i].spec));
        selection_apply(&(selection){.settings = &chosen, .has_budget = true}, &(case_results){0},
                        &field);
        printf("%s: %zu candidate%s\n", list->items[i].label, field.count,
               plural((double)field.count));
        total += field.count;
        entrants_clear(&field);
    }
    printf("%zu case%s, %zu candidate%s\n", list->count, plural((double)list->count), total,
           plural((double)total));
}
