#include "harness/drivers/embedded/embedded.h"

#include "harness/drivers/sweep/neighbours.h"
#include "harness/drivers/sweep/selection.h"
#include "harness/drivers/sweep/totals.h"
#include "harness/library/core/embed.h"
#include "harness/util/clock.h"
#include "harness/worker/gpu.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

EMBED(culprits_sql, "harness/drivers/embedded/culprits.sql");

typedef struct job {
    embedded_race *r;
    session worker;
    recorder recorder;
    case_results known;
    race_queue queue;
    trial_list culprits;
    double began;
} job;

static const gt_op *op_of(const embedded_race *r) { return gt_case_op(r->item->spec); }

/* The variant that a candidate's name starts with, and its rank. */
static const gt_variant *variant_of(const embedded_race *r, const char *name, int *rank) {
    const gt_variant *variant = NULL;
    const size_t length = strcspn(name, ":");
    for (*rank = 0; (variant = gt_registry_variant(r->registry, op_of(r), *rank)); ++*rank)
        if (strlen(variant->name) == length && strncmp(variant->name, name, length) == 0) break;
    return variant;
}

/* What is no candidate has the operation's. */
static const char *revision_of(const embedded_race *r, const char *name) {
    const gt_variant *variant = variant_of(r, name, &(int){0});
    return variant ? variant->revision : op_of(r)->revision;
}

gt_status embedded_race_enter(embedded_race *r, const char *name, gt_error *error) {
    if (strcmp(r->note.candidate, name) == 0) return GT_OK;
    snprintf(r->note.candidate, sizeof r->note.candidate, "%s", name);
    snprintf(r->note.revision, sizeof r->note.revision, "%s", revision_of(r, name));
    return claim_write(&r->claim, &r->note, error);
}

/* False if there is no such candidate. */
static bool add_crashed(const embedded_race *r, trial_list *list, const char *name,
                        const char *reason) {
    gt_candidate candidate;
    int rank = 0;
    if (!variant_of(r, name, &rank) ||
        gt_registry_find_candidate(r->registry, op_of(r), name, &candidate, NULL) != GT_OK)
        return false;
    trial *t = trials_find(list, &candidate);
    trial_reject(t ? t : trials_add(list, &candidate, rank), OUTCOME_CRASHED, CAUSE_NONE, reason);
    return true;
}

static gt_status store_race(job *j, const trial_list *trials, gt_error *error) {
    const race_facts facts = {.seed = DEFAULT_SEED,
                              .other_processes = j->worker.room.other_processes};
    if (!j->recorder.run_id)
        GT_TRY(record_run(&j->recorder, &j->worker.environment, &(gt_metrics){0}, j->r->command,
                          DEFAULT_SEED, error));
    totals_add_race(&(sweep_totals){0}, trials, facts.other_processes, &j->worker, j->began,
                    &j->recorder);
    return record_case(&j->recorder, j->r->item, &facts, trials, error);
}

/* At once, since this program may not reach the end of its race either. */
static gt_status store_culprit(job *j, const claim_note *left, gt_error *error) {
    embedded_race *r = j->r;
    if (!left->candidate[0] || strcmp(left->revision, revision_of(r, left->candidate)) != 0)
        return GT_OK;
    trial_list crashed = {0};
    char *reason = xformat("it ended an earlier run, at %s%s%s", left->label,
                           left->fault[0] ? ": " : "", left->fault);
    gt_status status = GT_OK;
    if (add_crashed(r, &crashed, left->candidate, reason))
        status = store_race(j, &crashed, error);
    else if (!r->retries)
        status = r->on_culprit(r->embedder, left->candidate, reason, error);
    trials_clear(&crashed);
    free(reason);
    return status;
}

static void take_culprit(sqlite3_stmt *row, void *context) {
    job *j = context;
    char *name = store_text(row, 0), *reason = store_text(row, 1);
    add_crashed(j->r, &j->culprits, name, reason);
    FREE_EACH(name, reason);
}

static gt_status bar_culprits(job *j, gt_error *error) {
    if (j->r->retries) return GT_OK;
    store_learn(j->recorder.db, culprits_sql);
    GT_TRY(store_query(j->recorder.db, "culprits",
                       VALUES(INT(j->recorder.device_id), TEXT(op_of(j->r)->name)), take_culprit, j,
                       error));
    for (trial **t = j->culprits.items; t < j->culprits.items + j->culprits.count; t++) {
        add_crashed(j->r, &j->queue.trials, (*t)->name, (*t)->reason);
        for (search *s = j->queue.searches; s < j->queue.searches + j->queue.search_count; s++)
            if (search_covers(s, &(*t)->candidate)) search_note(s, &(*t)->candidate, INFINITY);
        GT_TRY(j->r->on_culprit(j->r->embedder, (*t)->name, (*t)->reason, error));
    }
    return GT_OK;
}

static gt_status select_candidates(job *j, bool fresh, gt_error *error) {
    const embedded_race *r = j->r;
    const environment *machine = &j->worker.environment;
    const settings chosen = settings_combine(&(settings){.search = r->search}, &(settings){0});
    const selection rules = {.registry = r->registry,
                             .op = op_of(r),
                             .settings = &chosen,
                             .fresh = fresh,
                             .has_gpu = machine->has_gpu,
                             .known = &j->known,
                             .scheduling = machine->scheduling};
    race_queue_clear(&j->queue);
    return fresh ? neighbours_select(&j->recorder, machine->device, r->item, rules, &j->queue,
                                     &(due_counts){0}, error)
                 : selection_make(&rules, &j->queue, &(due_counts){0}, error);
}

/* The candidates may be other ones than those of the stored race, as after pruning. */
static gt_status is_settled(job *j, bool *out, gt_error *error) {
    const result *winner = results_winner(&j->known);
    *out = j->r->reuses && winner &&
           gt_registry_find_candidate(j->r->registry, op_of(j->r), winner->name, &(gt_candidate){0},
                                      NULL) == GT_OK;
    if (*out) GT_TRY(select_candidates(j, false, error));
    *out = *out && race_queue_size(&j->queue) == 0;
    return GT_OK;
}

static void ignore_progress(void *context, double fraction) { (void)context, (void)fraction; }

static gt_status race(job *j, gt_error *error) {
    embedded_race *r = j->r;
    race_history history = {0};
    const gt_variant *variant = NULL;
    for (int i = 0; (variant = gt_registry_variant(r->registry, op_of(r), i)); i++)
        strings_add(&history.metered, variant->name); /* so that none is run on for its power */
    const race_rules rules = {.step_context = {&j->worker, INFINITY},
                              .deadline = j->began + r->budget,
                              .is_brief = r->embedder->hides_launch,
                              .history = &history,
                              .compile_ahead = r->compile_ahead,
                              .on_progress = ignore_progress};
    session_set_case(&j->worker, r->item->spec, r->item->label, DEFAULT_SEED);
    gt_status status = race_run(&rules, &j->queue, error);
    strings_clear(&history.tried);
    strings_clear(&history.metered);
    if (j->worker.refusal)
        status = GT_FAIL(error, j->worker.refusal, "%s", j->worker.why_refused.message);
    for (size_t i = 0; i < j->queue.trials.count && r->replays && status == GT_OK; i++)
        if (j->queue.trials.items[i]->cause != CAUSE_ESCAPE)
            status = step_replay(&rules.step_context, j->queue.trials.items[i], error);
    return status;
}

static gt_status open_store(job *j, const char *database, gt_error *error) {
    GT_TRY(store_open_embedded(database, &j->recorder.db, error));
    return record_machine(&j->recorder, j->r->registry, &j->worker.environment, j->r->item, 1,
                          error);
}

/* The results are read back from a store, even where they are not to be kept. */
static gt_status move_to_memory(job *j, gt_error *error) {
    store *file = j->recorder.db;
    j->recorder = (recorder){0};
    GT_TRY(store_close(file, GT_OK, error));
    return open_store(j, NULL, error);
}

static gt_status run_claimed(job *j, const claim_note *left, case_results *out, gt_error *error) {
    embedded_race *r = j->r;
    const environment *machine = &j->worker.environment;
    GT_TRY(session_open_here(&j->worker, r->device, r->registry, r->embedder, error));
    GT_TRY(open_store(j, r->database, error));
    GT_TRY(store_culprit(j, left, error));
    GT_TRY(claim_write(&r->claim, &r->note, error));
    GT_TRY(results_of_case(j->recorder.db, machine->device, r->item->key, &j->known, error));
    bool stands = false;
    GT_TRY(is_settled(j, &stands, error));
    if (!stands) {
        r->has_raced = true;
        GT_TRY(select_candidates(j, true, error));
        GT_TRY(bar_culprits(j, error));
        GT_TRY(race(j, error));
        GT_TRY(embedded_race_enter(r, "", error));
        if (r->embedder->is_discarded) GT_TRY(move_to_memory(j, error));
        GT_TRY(store_race(j, &j->queue.trials, error));
    }
    return results_of_case(j->recorder.db, machine->device, r->item->key, out, error);
}

/* The note stays for the next program, as it would if this one had died. */
static gt_status keep_fault(embedded_race *r, gt_error *error) {
    gt_error fault = {""};
    (void)gpu_drain(&(gpu){.present = true}, &fault);
    snprintf(r->note.fault, sizeof r->note.fault, "%.255s", fault.message);
    GT_TRY(claim_write(&r->claim, &r->note, error));
    return GT_FAIL(error, GT_FAILED, "%s faulted %s",
                   r->note.candidate[0] ? r->note.candidate : "earlier work", fault.message);
}

gt_status embedded_race_run(embedded_race *r, case_results *out, gt_error *error) {
    claim_note left;
    GT_TRY(claim_take(&r->claim, r->database, op_of(r)->name, &left, error));
    snprintf(r->note.label, sizeof r->note.label, "%s", r->item->label);
    job j = {.r = r, .began = clock_now()};
    gt_status status = run_claimed(&j, &left, out, error);
    if (r->embedder->has_faulted) status = keep_fault(r, error);
    session_close(&j.worker);
    case_results_clear(&j.known);
    race_queue_clear(&j.queue);
    trials_clear(&j.culprits);
    status = store_close(j.recorder.db, status, error);
    claim_release(&r->claim, r->embedder->has_faulted);
    return status;
}
