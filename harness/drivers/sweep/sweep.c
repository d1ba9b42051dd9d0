#include "harness/drivers/sweep/sweep.h"

#include "harness/drivers/compile/ahead.h"
#include "harness/drivers/compile/flags.h"
#include "harness/drivers/compile/preflight.h"
#include "harness/drivers/sweep/conditions.h"
#include "harness/drivers/sweep/neighbours.h"
#include "harness/drivers/sweep/outdated.h"
#include "harness/drivers/sweep/progress.h"
#include "harness/drivers/sweep/reasons.h"
#include "harness/drivers/sweep/refine.h"
#include "harness/drivers/sweep/summary.h"
#include "harness/drivers/sweep/totals.h"
#include "harness/race/active_set.h"
#include "harness/util/clock.h"
#include "harness/util/interrupt.h"
#include "harness/util/units.h"

#include <math.h>
#include <stdlib.h>

/* The step under way when the budget ends is stopped after this much more: a share of it, or at
 * least a time. */
static const double GRACE_SHARE = 0.02, GRACE_S = 0.5;

typedef struct sweep {
    const gt_registry *registry;
    session *worker;
    cases *list;
    const sweep_options *options;
    recorder recorder;
    progress bar;
    device_results shown; /* the cases so far */
    sweep_totals totals;
    race_history history;
    const group *last_raced;
    double deadline; /* for the cases now in the list */
    size_t pending;  /* of those, the ones that still need some of the budget */
} sweep;

static settings settings_for(const sweep_options *options, const group *of) {
    settings chosen = settings_combine(&options->settings, &of->settings);
    if (!chosen.search && options->exhaustive) chosen.search = MOST_SEARCHED;
    return chosen;
}

/* One case on its way through the sweep. */
typedef struct case_job {
    const sweep_case *item;
    settings settings;
    case_results known;
    race_queue queue;
    due_counts why;
    char *reasons;
} case_job;

static gt_status open_job(const sweep *s, size_t index, case_job *out, gt_error *error) {
    const environment *machine = &s->worker->environment;
    *out = (case_job){.item = &s->list->items[index],
                      .settings = settings_for(s->options, s->list->items[index].group)};
    GT_TRY(results_of_case(s->recorder.db, machine->device, out->item->key, &out->known, error));
    const gt_op *op = gt_case_op(out->item->spec);
    const bool is_next = index == s->shown.count,
               follows = is_next && index > 0 && gt_case_op(out->item[-1].spec) == op;
    selection rules = {s->registry,
                       op,
                       &out->settings,
                       s->options->fresh,
                       s->options->exhaustive,
                       machine->has_gpu,
                       &out->known,
                       {follows ? &s->shown.cases[index - 1] : NULL},
                       machine->scheduling,
                       out->item};
    GT_TRY(selection_make(&rules, &out->queue, &out->why, error));
    /* Where only some candidates may get their turn, it matters which go first. */
    const size_t due = race_queue_size(&out->queue);
    const bool order_matters =
        due > MOST_ACTIVE ||
        (due > 0 && (out->why.searched || (isfinite(s->deadline) && clock_now() < s->deadline)));
    if (!is_next || !order_matters) return GT_OK;
    race_queue_clear(&out->queue);
    out->why = (due_counts){0};
    return neighbours_select(&s->recorder, machine->device, out->item, rules, &out->queue,
                             &out->why, error);
}

static void close_job(case_job *t) {
    case_results_clear(&t->known);
    race_queue_clear(&t->queue);
    free(t->reasons);
}

/* A run is recorded only once there is something to put in it. */
static gt_status ensure_run(sweep *s, gt_error *error) {
    if (s->recorder.run_id) return GT_OK;
    reply got = {0};
    if (clock_now() < s->deadline)
        GT_TRY(session_request(s->worker, ASK_CEILINGS, "", &got, error));
    GT_TRY(record_run(&s->recorder, &s->worker->environment, &got.metrics, s->options->command,
                      settings_seed(&s->options->settings), error));
    s->worker->stop_at =
        s->options->began + s->options->budget + fmax(GRACE_S, GRACE_SHARE * s->options->budget);
    return GT_OK;
}

static int count_other_processes(session *worker) {
    reply got;
    const int before = worker->room.other_processes;
    const bool can_ask =
        worker->worker.pid && worker->environment.has_gpu && clock_now() + 1 < worker->stop_at;
    return !before && can_ask && session_request(worker, ASK_FREE_MEMORY, "", &got, NULL) == GT_OK
               ? got.room.other_processes
               : before;
}

static gt_status race(sweep *s, size_t index, case_job *t, race_facts *facts, gt_error *error) {
    const sweep_case *item = t->item;
    if (s->last_raced != item->group) strings_clear(&s->history.metered);
    if (s->last_raced && s->last_raced->op != item->group->op) strings_clear(&s->history.tried);
    s->last_raced = item->group;
    const race_rules rules = {.step_context = {s->worker, t->settings.timeout},
                              .deadline = clock_now() + (s->deadline - clock_now()) /
                                                            (double)(s->pending ? s->pending-- : 1),
                              .exhaustive = s->options->exhaustive,
                              .cutoff_s = s->options->cutoff_s,
                              .all_power = t->settings.power,
                              .history = &s->history,
                              .compile_ahead = compile_ahead,
                              .on_progress = progress_update,
                              .context = &s->bar};
    GT_TRY(reasons_describe(s->recorder.db, &s->worker->environment, &t->known, &t->why,
                            &t->reasons, error));
    session_set_case(s->worker, item->spec, item->label, t->settings.seed);
    progress_begin_case(&s->bar, index, item->label, t->reasons);
    const gt_status status = race_run(&rules, &t->queue, error);
    progress_end_case(&s->bar);
    if (status != GT_OK)
        return interrupt_signal() ? status : GT_CONTEXT(error, status, "%s", item->label);
    for (trial **each = t->queue.trials.items; each < t->queue.trials.items + t->queue.trials.count;
         each++)
        if ((*each)->won && (*each)->verdict.remark[0])
            fprintf(stderr, "%s: %s\n", item->label, (*each)->verdict.remark);
    facts->other_processes = count_other_processes(s->worker);
    if (facts->other_processes && !s->totals.shared)
        fputs("Warning: another process is using the GPU.\n", stderr);
    return GT_OK;
}

static gt_status measure(sweep *s, size_t index, case_job *t, gt_error *error) {
    const condition_context context = {t->item->spec, s->worker->environment.limits};
    race_facts facts = {.seed = t->settings.seed,
                        .exhaustive = s->options->exhaustive,
                        .store_more = conditions_store,
                        .context = &context};
    if (race_queue_size(&t->queue)) {
        GT_TRY(ensure_run(s, error));
        if (clock_now() < s->deadline)
            GT_TRY(race(s, index, t, &facts, error));
        else
            race_skip(&t->queue);
        GT_TRY(refuse_edits(s->registry, gt_case_op(t->item->spec), error));
        totals_add_race(&s->totals, &t->queue.trials, facts.other_processes, s->worker,
                        s->options->began, &s->recorder);
    }
    return record_case(&s->recorder, t->item, &facts, &t->queue.trials, error);
}

static gt_status sweep_one(sweep *s, size_t index, gt_error *error) {
    if (interrupt_signal()) return GT_FAIL(error, GT_FAILED, "interrupted");
    case_job t;
    gt_status status = open_job(s, index, &t, error);
    const bool from_database = race_queue_size(&t.queue) == 0 && t.known.count;
    if (status == GT_OK) status = measure(s, index, &t, error);
    close_job(&t);
    GT_TRY(status);
    case_results *results = PUSH(s->shown.cases, s->shown.count);
    GT_TRY(results_of_case(s->recorder.db, s->worker->environment.device, t.item->key, results,
                           error));
    s->totals.reused += from_database;
    if (s->options->write_winners) summary_write(stdout, results, from_database);
    fflush(stdout);
    return GT_OK;
}

/* Cases that the database holds take none of the budget, and each round of refinement to come is
 * kept a part. */
static gt_status share_budget(sweep *s, int64_t rounds_to_come, gt_error *error) {
    const double left = s->options->began + s->options->budget - clock_now();
    s->bar.total = s->list->count;
    s->deadline = clock_now() + (rounds_to_come ? left / 2 : left);
    for (size_t i = s->shown.count; i < s->list->count && isfinite(left); i++) {
        case_job t;
        const gt_status status = open_job(s, i, &t, error);
        s->pending += race_queue_size(&t.queue) > 0;
        close_job(&t);
        GT_TRY(status);
    }
    return GT_OK;
}

static gt_status announce(const sweep *s, gt_error *error) {
    const environment *machine = &s->worker->environment;
    named_values others = {0};
    const gt_status status =
        results_values(s->recorder.db, "other_devices", s->recorder.device_id, &others, error);
    fprintf(stderr, "Sweeping %zu case%s on %s\n", s->list->count, plural((double)s->list->count),
            machine->device);
    if (!machine->has_gpu)
        fprintf(stderr, "There is %s. The GPU variants are skipped.\n", machine->no_gpu);
    for (size_t i = 0; i < others.count; i++)
        fprintf(stderr, "The results for %s are kept, and do not count on this device.\n",
                others.items[i].name);
    named_values_clear(&others);
    return status;
}

static gt_status sweep_all(sweep *s, gt_error *error) {
    GT_TRY(record_machine(&s->recorder, s->registry, &s->worker->environment, s->list->items,
                          s->list->count, error));
    GT_TRY(announce(s, error));
    const settings common = settings_combine(&s->options->settings, &s->options->settings);
    const step_context on = {s->worker, common.timeout};
    GT_TRY(outdated_mark(&s->recorder, s->registry, s->list, &on, error));
    for (int64_t rounds = s->options->refinements; s->shown.count < s->list->count; rounds--) {
        s->pending = 0;
        GT_TRY(share_budget(s, rounds, error));
        while (s->shown.count < s->list->count) GT_TRY(sweep_one(s, s->shown.count, error));
        if (rounds > 0) refine_cases(s->list, s->shown.cases);
        const size_t added = s->list->count - s->shown.count;
        if (added)
            fprintf(stderr, "Refining: %zu case%s between neighbours whose winners differ\n", added,
                    plural((double)added));
    }
    if (s->list->count > 1 && s->options->write_winners)
        s->options->write_winners(stdout, &s->shown);
    fflush(stdout);
    totals_write(stderr, &s->totals, &s->recorder);
    if (s->options->database) fprintf(stderr, "Database: %s\n", s->options->database);
    for (size_t i = 0; i < s->shown.count && s->options->write_winners; i++)
        flags_write(stdout, s->registry, s->list->items[i].spec, &s->worker->environment,
                    &s->shown.cases[i]);
    fflush(stdout);
    return GT_OK;
}

gt_status sweep_run(const gt_registry *registry, session *worker, cases *list,
                    const sweep_options *options, gt_error *error) {
    sweep s = {.registry = registry,
               .worker = worker,
               .list = list,
               .options = options,
               .bar = progress_start(list->count, options->began + options->budget)};
    GT_TRY(store_open(options->database, true, &s.recorder.db, error));
    const gt_status status = sweep_all(&s, error);
    if (status != GT_OK && interrupt_signal() && options->database)
        gt_error_set(
            error,
            "interrupted; the finished cases are in %s, and the same command goes on from there",
            options->database);
    size_t unanswered = 0;
    for (size_t i = 0; i < s.shown.count; i++) {
        unanswered += selection_lacks_correct(&s.shown.cases[i]);
        case_results_clear(&s.shown.cases[i]);
    }
    free(s.shown.cases);
    strings_clear(&s.history.tried);
    strings_clear(&s.history.metered);
    GT_TRY(store_close(s.recorder.db, status, error));
    return unanswered_status(unanswered, error);
}

gt_status sweep_preview(const gt_registry *registry, const cases *list,
                        const sweep_options *options, gt_error *error) {
    size_t total = 0;
    for (const sweep_case *item = list->items; item < list->items + list->count; item++) {
        const settings chosen = settings_for(options, item->group);
        race_queue planned = {0};
        due_counts why = {0};
        const gt_status status = selection_make(&(selection){.registry = registry,
                                                             .op = item->group->op,
                                                             .settings = &chosen,
                                                             .has_gpu = true,
                                                             .scheduling = "",
                                                             .known = &(case_results){0}},
                                                &planned, &why, error);
        const size_t count = race_queue_size(&planned);
        race_queue_clear(&planned);
        GT_TRY(status);
        printf("%s: %zu candidate%s", item->label, count, plural((double)count));
        if (why.searched)
            printf(", with %zu larger space%s searched", why.searched,
                   plural((double)why.searched));
        putchar('\n');
        total += count;
    }
    printf("%zu case%s, %zu candidate%s\n", list->count, plural((double)list->count), total,
           plural((double)total));
    return GT_OK;
}
