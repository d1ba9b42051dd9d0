#include "harness/drivers/sweep/outdated.h"

#include "harness/library/core/embed.h"
#include "harness/library/core/registry.h"
#include "harness/library/core/space.h"
#include "harness/store/axes.h"

#include <stdlib.h>
#include <string.h>

EMBED(outdated_sql, "harness/drivers/sweep/outdated.sql");

/* A stored outcome of a candidate that compiled something. */
typedef struct stored {
    const gt_op *op;
    gt_candidate candidate;
    char *case_key, *sources;
    char *group; /* one check serves all the outcomes that share this */
    int64_t candidate_id, seed;
    bool is_settled;
} stored;

typedef struct checker {
    const recorder *to;
    const gt_registry *registry;
    const cases *swept;
    const step_context *on;
    stored *rows;
    size_t count;

    /* The case that the worker has. */
    case_results results;
    gt_case *rebuilt;
    bool can_open;
    size_t plans_made; /* by this worker */
} checker;

/* A built-in variant's revision covers all its sources. */
static void take_outcome(sqlite3_stmt *row, void *context) {
    enum { OP, VARIANT, NAME, KEY, SOURCES, CANDIDATE_ID, SEED, GROUP };
    checker *c = context;
    char *op = store_text(row, OP), *variant = store_text(row, VARIANT),
         *name = store_text(row, NAME);
    stored found = {.candidate_id = sqlite3_column_int64(row, CANDIDATE_ID),
                    .seed = sqlite3_column_int64(row, SEED)};
    if (registry_is_from_plugin(c->registry, op, variant) &&
        gt_registry_find_op(c->registry, op, &found.op, NULL) == GT_OK &&
        gt_registry_find_candidate(c->registry, found.op, name, &found.candidate, NULL) == GT_OK) {
        found.case_key = store_text(row, KEY);
        found.sources = store_text(row, SOURCES);
        found.group = store_text(row, GROUP);
        *PUSH(c->rows, c->count) = found;
    }
    FREE_EACH(op, variant, name);
}

static void forget_case(checker *c) {
    session_set_case(c->on->session, NULL, NULL, 0);
    case_results_clear(&c->results);
    gt_case_free(c->rebuilt);
    c->rebuilt = NULL;
}

static bool has_files(const named_values *axes) {
    for (size_t i = 0; i < axes->count; i++)
        if (axes->items[i].is_file) return true;
    return false;
}

/* A case with files can be opened only if this sweep names them. */
static gt_status choose_case(checker *c, const stored *row, gt_error *error) {
    if (c->results.key && strcmp(c->results.key, row->case_key) == 0) return GT_OK;
    forget_case(c);
    GT_TRY(results_of_case(c->to->db, c->on->session->environment.device, row->case_key,
                           &c->results, error));
    const gt_case *spec = NULL;
    for (size_t i = 0; i < c->swept->count && !spec; i++)
        if (strcmp(c->swept->items[i].key, row->case_key) == 0) spec = c->swept->items[i].spec;
    if (!spec && !has_files(&c->results.axes) &&
        axes_to_case(row->op, &c->results.axes, &c->rebuilt, NULL) == GT_OK)
        spec = c->rebuilt;
    c->can_open = spec != NULL;
    session_set_case(c->on->session, spec, c->results.label, row->seed);
    return GT_OK;
}

/* `*is_known` is false if the plan was stopped for a reason that says nothing about its sources. */
static gt_status make_plan(checker *c, const stored *row, digest *sources, bool *is_known,
                           gt_error *error) {
    trial_list tried = {0};
    trial *t = trials_add(&tried, &row->candidate, 0);
    gt_status status = step_enter(c->on, t, NULL, error);
    if (status == GT_OK) status = step_drop(c->on, t, error);
    c->plans_made++;
    *sources = t->sources;
    *is_known = !c->on->session->refusal &&
                (sources->hex[0] || (t->cause == CAUSE_NONE && t->status != OUTCOME_TIMEOUT));
    trials_clear(&tried);
    return c->on->session->refusal ? GT_OK : status;
}

static bool is_as_stored(const stored *row, digest sources) {
    return strcmp(row->sources, sources.hex[0] ? sources.hex : "unknown") == 0;
}

static void replace_worker(checker *c) {
    if (c->plans_made) session_close(c->on->session);
    c->plans_made = 0;
}

static gt_status check(checker *c, stored *row, gt_error *error) {
    GT_TRY(choose_case(c, row, error));
    if (!c->can_open) return GT_OK;
    digest sources;
    bool is_known = false;
    GT_TRY(make_plan(c, row, &sources, &is_known, error));
    /* A plugin may compile once, and keep the kernel for as long as its process lasts. */
    if (is_known && !is_as_stored(row, sources) && c->plans_made > 1) {
        replace_worker(c);
        GT_TRY(make_plan(c, row, &sources, &is_known, error));
    }
    if (!is_known) return GT_OK;
    const bool has_changed = !is_as_stored(row, sources);
    for (stored *later = row + 1; later < c->rows + c->count; later++)
        later->is_settled |= later->candidate.variant == row->candidate.variant &&
                             (has_changed ? strcmp(later->sources, sources.hex) != 0
                                          : later->candidate_id == row->candidate_id &&
                                                strcmp(later->group, row->group) == 0);
    if (has_changed)
        return store_run(c->to->db, "mark_outdated",
                         VALUES(INT(c->to->device_id), INT(row->candidate_id), TEXT(sources.hex)),
                         NULL, error);
    return sources.hex[0]
               ? GT_OK
               : store_run(c->to->db, "mark_no_sources",
                           VALUES(INT(c->to->device_id), INT(row->candidate_id)), NULL, error);
}

/* The stored candidates that a variant's space no longer has. */
typedef struct removals {
    const gt_variant *variant;
    int64_t *ids;
    size_t count;
} removals;

static void take_candidate(sqlite3_stmt *row, void *context) {
    removals *r = context;
    param_space space;
    if (!space_of(r->variant, (const char *)sqlite3_column_text(row, 1), &space) ||
        !space_first(&space, &(gt_candidate){0}))
        *PUSH(r->ids, r->count) = sqlite3_column_int64(row, 0);
}

/* A variant's revision need not cover its values and its constraint, and a config's does not. */
static gt_status mark_removed(const recorder *to, const gt_registry *registry, const gt_op *op,
                              gt_error *error) {
    removals r = {0};
    gt_status status = GT_OK;
    for (int i = 0; status == GT_OK && (r.variant = gt_registry_variant(registry, op, i)); i++)
        if ((r.variant->flags & FROM_CONFIG) ||
            registry_is_from_plugin(registry, op->name, r.variant->name))
            status = store_query(to->db, "current_candidates",
                                 VALUES(INT(to->device_id), TEXT(op->name), TEXT(r.variant->name)),
                                 take_candidate, &r, error);
    for (size_t i = 0; i < r.count && status == GT_OK; i++)
        status = store_run(to->db, "mark_removed", VALUES(INT(to->device_id), INT(r.ids[i])), NULL,
                           error);
    free(r.ids);
    return status;
}

gt_status outdated_mark(const recorder *to, const gt_registry *registry, const cases *swept,
                        const step_context *on, gt_error *error) {
    if (!on->session->plugins || on->session->plugins->count == 0) return GT_OK;
    checker c = {.to = to, .registry = registry, .swept = swept, .on = on};
    store_learn(to->db, outdated_sql);
    for (int i = 0; gt_registry_op(registry, i); i++)
        GT_TRY(mark_removed(to, registry, gt_registry_op(registry, i), error));
    gt_status status = store_query(to->db, "compiled_outcomes", VALUES(INT(to->device_id)),
                                   take_outcome, &c, error);
    for (size_t i = 0; i < c.count; i++) {
        stored *row = &c.rows[i];
        if (status == GT_OK && !row->is_settled) status = check(&c, row, error);
        FREE_EACH(row->case_key, row->sources, row->group);
    }
    free(c.rows);
    replace_worker(&c); /* so that the races see each compilation again */
    forget_case(&c);
    return status;
}
