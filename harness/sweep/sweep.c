#include "harness/sweep/sweep.h"

#include "harness/sweep/account.h"
#include "harness/sweep/outdated.h"
#include "harness/sweep/progress.h"
#include "harness/sweep/reasons.h"
#include "harness/sweep/refine.h"
#include "harness/sweep/summary.h"
#include "harness/table/formats.h"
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
    account book;
    race_history history;
    const group *last_raced;
    double deadline; /* for the cases now in the list */
    size_t pending;  /* of those, the ones that still need some of the budget */
} sweep;

static settings settings_for(const sweep_options *options, const group *of) {
    settings chosen = settings_combine(&options->settings, &of->settings);
    if (!chosen.search) chosen.search = options->exhaustive ? MOST_SEARCHED : LARGE_SPACE;
    return chosen;
}

/* One case on its way through the sweep. */
typedef struct turn {
    const sweep_case *item;
    settings settings;
    case_results known;
    lineup lineup;
    motives why;
    char *reasons;
} turn;

static gt_status open_turn(const sweep *s, size_t index, turn *out, gt_error *error) {
    const gt_stack *machine = &s->worker->environment.stack;
    *out = (turn){.item = &s->list->items[index],
                  .settings = settings_for(s->options, s->list->items[index].group)};
    GT_TRY(results_of_case(s->recorder.db, machine->device, out->item->key, &out->known, error));
    const gt_op *op = gt_case_op(out->item->spec);
    const bool follows =
        index > 0 && index == s->shown.count && gt_case_op(out->item[-1].spec) == op;
    selection_make(&(selection){s->registry, op, &out->settings, s->options->fresh,
                                s->options->exhaustive, machine->has_gpu, &out->known,
                                follows ? &s->shown.cases[index - 1] : NULL,
                                s->worker->environment.scheduling},
                   &out->lineup, &out->why);
    return GT_OK;
}

static void close_turn(turn *t) {
    case_results_clear(&t->known);
    lineup_clear(&t->lineup);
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
    const bool can_ask = worker->worker.pid && worker->environment.stack.has_gpu &&
                         clock_now() + 1 < worker->stop_at;
    return !before && can_ask && session_request(worker, ASK_ROOM, "", &got, NULL) == GT_OK
               ? got.room.other_processes
               : before;
}

static gt_status race(sweep *s, size_t index, turn *t, race_facts *facts, gt_error *error) {
    const sweep_case *item = t->item;
    if (s->last_raced != item->group) strings_clear(&s->history.metered);
    if (s->last_raced && s->last_raced->op != item->group->op) strings_clear(&s->history.tried);
    s->last_raced = item->group;
    const race_rules rules = {.track = {s->worker, t->settings.timeout},
                              .deadline = clock_now() + (s->deadline - clock_now()) /
                                                            (double)(s->pending ? s->pending-- : 1),
                              .exhaustive = s->options->exhaustive,
                              .all_power = t->settings.power,
                              .history = &s->history,
                              .on_progress = progress_update,
                              .context = &s->bar};
    GT_TRY(reasons_describe(s->recorder.db, &s->worker->environment.stack, &t->known, &t->why,
                            &t->reasons, error));
    session_set_case(s->worker, item->spec, item->label, t->settings.seed);
    progress_begin_case(&s->bar, index, item->label, t->reasons);
    const gt_status status = race_run(&rules, &t->lineup, error);
    progress_end_case(&s->bar);
    if (status != GT_OK)
        return interrupt_signal() ? status : GT_CONTEXT(error, status, "%s", item->label);
    for (entrant **e = t->lineup.field.items; e < t->lineup.field.items + t->lineup.field.count;
         e++)
        if ((*e)->won && (*e)->verdict.remark[0])
            fprintf(stderr, "%s: %s\n", item->label, (*e)->verdict.remark);
    facts->other_processes = count_other_processes(s->worker);
    if (facts->other_processes && !s->book.shared)
        fputs("Warning: another process is using the GPU.\n", stderr);
    return GT_OK;
}

static gt_status measure(sweep *s, size_t index, turn *t, gt_error *error) {
    race_facts facts = {.seed = t->settings.seed, .exhaustive = s->options->exhaustive};
    if (lineup_size(&t->lineup)) {
        GT_TRY(ensure_run(s, error));
        if (clock_now() < s->deadline)
            GT_TRY(race(s, index, t, &facts, error));
        else
            race_skip(&t->lineup);
        account_add_race(&s->book, &t->lineup.field, facts.other_processes, s->worker,
                         s->options->began, &s->recorder);
    }
    return record_case(&s->recorder, t->item, &facts, &t->lineup.field, error);
}

static gt_status sweep_one(sweep *s, size_t index, gt_error *error) {
    if (interrupt_signal()) return GT_FAIL(error, GT_FAILED, "interrupted");
    turn t;
    gt_status status = open_turn(s, index, &t, error);
    const bool from_database = lineup_size(&t.lineup) == 0 && t.known.count;
    if (status == GT_OK) status = measure(s, index, &t, error);
    close_turn(&t);
    GT_TRY(status);
    case_results *results = PUSH(s->shown.cases, s->shown.count);
    GT_TRY(results_of_case(s->recorder.db, s->worker->environment.stack.device, t.item->key,
                           results, error));
    s->book.reused += from_database;
    if (!s->options->is_quiet) summary_write(stdout, results, from_database);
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
        turn t;
        const gt_status status = open_turn(s, i, &t, error);
        s->pending += lineup_size(&t.lineup) > 0;
        close_turn(&t);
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
            machine->stack.device);
    if (!machine->stack.has_gpu)
        fprintf(stderr, "There is %s. The GPU variants are skipped.\n", machine->no_gpu);
    for (size_t i = 0; i < others.count; i++)
        fprintf(stderr, "The results for %s are kept, and do not count on this device.\n",
                others.items[i].name);
    named_values_clear(&others);
    return status;
}

static gt_status sweep_all(sweep *s, gt_error *error) {
    GT_TRY(record_machine(&s->recorder, s->registry, &s->worker->environment, error));
    GT_TRY(announce(s, error));
    const settings common = settings_combine(&s->options->settings, &s->options->settings);
    const track on = {s->worker, common.timeout};
    GT_TRY(outdated_mark(&s->recorder, s->registry, &on, error));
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
    if (s->list->count > 1 && !s->options->is_quiet) table_write_winners(stdout, &s->shown);
    fflush(stdout);
    account_write(stderr, &s->book, &s->recorder);
    if (s->options->database) fprintf(stderr, "Database: %s\n", s->options->database);
    return GT_OK;
}

gt_status sweep_run(const gt_registry *registry, session *worker, cases *list,
                    const sweep_options *options, gt_error *error) {
    sweep s = {.registry = registry,
               .worker = worker,
               .list = list,
               .options = options,
               .recorder.swept = list,
               .bar = progress_start(list->count, options->began + options->budget)};
    GT_TRY(store_open(options->database, true, &s.recorder.db, error));
    const gt_status status = sweep_all(&s, error);
    if (status != GT_OK && interrupt_signal() && options->database)
        gt_error_set(
            error,
            "interrupted; the finished cases are in %s, and the same command goes on from there",
            options->database);
    size_t bad_news = 0;
    for (size_t i = 0; i < s.shown.count; i++) {
        bad_news += selection_is_bad_news(&s.shown.cases[i]);
        case_results_clear(&s.shown.cases[i]);
    }
    free(s.shown.cases);
    strings_clear(&s.history.tried);
    strings_clear(&s.history.metered);
    GT_TRY(store_close(s.recorder.db, status, error));
    return bad_news_status(bad_news, error);
}

void sweep_preview(const gt_registry *registry, const cases *list, const sweep_options *options) {
    size_t total = 0;
    for (const sweep_case *item = list->items; item < list->items + list->count; item++) {
        const settings chosen = settings_for(options, item->group);
        lineup planned = {0};
        motives why = {0};
        selection_make(&(selection){.registry = registry,
                                    .op = item->group->op,
                                    .settings = &chosen,
                                    .has_gpu = true,
                                    .scheduling = "",
                                    .known = &(case_results){0}},
                       &planned, &why);
        const size_t count = lineup_size(&planned);
        printf("%s: %zu candidate%s", item->label, count, plural((double)count));
        if (why.searched)
            printf(", with %zu larger space%s searched", why.searched,
                   plural((double)why.searched));
        putchar('\n');
        total += count;
        lineup_clear(&planned);
    }
    printf("%zu case%s, %zu candidate%s\n", list->count, plural((double)list->count), total,
           plural((double)total));
}
