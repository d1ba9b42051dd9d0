#include "harness/race/race.h"

#include "harness/race/heat.h"
#include "harness/race/ranking.h"
#include "harness/util/clock.h"

#include <math.h>
#include <stdlib.h>

/* The most time that telling the leaders apart may take. */
static const double SAMPLING_S = 1;

/* A candidate is hopeless at this many times the best so far. It gets a floor too, since stopping
 * it costs a new worker, and a higher one while its variant's code may still be loading. */
static const double HOPELESS_FACTOR = 50, HOPELESS_FLOOR_S = 2, FIRST_LOAD_S = 10;

/* Under a budget, this share of a case's time may go on bringing in candidates. */
static const double ENTRY_SHARE = 0.8;

/* A lack of memory may be another's doing if this share of it is held, or has gone missing. */
static const double CROWDED = 0.1;

typedef struct race {
    const race_rules *rules;
    entrants *field;
    heat heat;
    double entries_close;
    bool has_advanced; /* it has tried a candidate that is no standing leader */
} race;

void lineup_clear(lineup *list) {
    entrants_clear(&list->field);
    for (size_t i = 0; i < list->search_count; i++) search_clear(&list->searches[i]);
    free(list->searches);
    *list = (lineup){0};
}

size_t lineup_size(const lineup *list) {
    size_t count = list->field.count;
    for (size_t i = 0; i < list->search_count; i++)
        count += list->searches[i].quota - list->searches[i].count;
    return count;
}

/* Infinite if no sound entrant has run. `like` may name a kind. */
static double best_so_far(const race *r, const gt_variant *like) {
    double best = INFINITY;
    for (entrant **e = r->field->items; e < r->field->items + r->field->count; e++)
        if (entrant_is_sound(*e) && (!like || (*e)->candidate.variant->kind == like->kind))
            best = fmin(best, (*e)->score.count ? (*e)->score.median : (*e)->first_s);
    return best;
}

static patience patience_for(const race *r, const entrant *e) {
    const session *worker = r->rules->track.session;
    const gt_variant *variant = e->candidate.variant;
    const double best = best_so_far(r, NULL), restart_s = worker->start_s + worker->inputs_s,
                 floor_s = strings_add_new(&r->rules->history->tried, variant->name)
                               ? FIRST_LOAD_S
                               : HOPELESS_FLOOR_S;
    /* Gains are given over the best naive and the best vendor variant, so those finish. */
    const double baseline =
        variant->kind == GT_NAIVE || variant->kind == GT_VENDOR ? 2 * best_so_far(r, variant) : 0;
    return (patience){
        .hopeless_s = r->rules->exhaustive
                          ? INFINITY
                          : fmax(fmax(floor_s + restart_s, HOPELESS_FACTOR * best), baseline),
        .until = isinf(best) || !r->has_advanced ? INFINITY : r->rules->deadline + restart_s};
}

static gt_status is_memory_missing(const race *r, bool *out, gt_error *error) {
    session *worker = r->rules->track.session;
    reply got;
    *out = false;
    if (!worker->is_open || clock_now() >= r->rules->deadline) return GT_OK;
    GT_TRY(session_request(worker, ASK_ROOM, "", &got, error));
    for (int home = GT_HOST; home <= GT_DEVICE; home++)
        *out = *out || (double)got.room.free_bytes[home] <
                           (1 - CROWDED) * (double)worker->room.free_bytes[home];
    return GT_OK;
}

/* One that lacked memory which others held, or had leaked, gets a new worker to itself. If it
 * leaked the memory itself, the others get a new one too. */
static gt_status try_alone(race *r, entrant *e, const patience *limits, gt_error *error) {
    const track *on = &r->rules->track;
    bool missing = false;
    GT_TRY(is_memory_missing(r, &missing, error));
    if (!missing && heat_load(&r->heat) <= CROWDED) return GT_OK;
    session_close(on->session);
    entrant_reinstate(e);
    e->first_s = NAN;
    GT_TRY(step_qualify(on, e, limits, error));
    if (e->status == OUTCOME_OK) return GT_OK;
    GT_TRY(step_drop(on, e, error));
    GT_TRY(is_memory_missing(r, &missing, error));
    if (missing) session_close(on->session);
    return GT_OK;
}

static gt_status join_heat(race *r, entrant *e, gt_error *error) {
    if (!heat_has_room(&r->heat, e)) {
        if (r->heat.count < MOST_IN_A_HEAT) GT_TRY(step_drop(&r->rules->track, e, error));
        GT_TRY(heat_settle(&r->heat, 0, error));
        GT_TRY(heat_thin(&r->heat, e, error));
    }
    r->heat.members[r->heat.count++] = e;
    return GT_OK;
}

/* However short the time, a race gets one correct answer and one step further than the last. */
static bool has_time(const race *r) {
    if (clock_now() >= r->rules->track.session->stop_at) return false;
    return clock_now() + heat_time_owed(&r->heat) < r->entries_close || !r->has_advanced ||
           isinf(best_so_far(r, NULL));
}

static gt_status admit(race *r, entrant *e, gt_error *error) {
    const track *on = &r->rules->track;
    const patience limits = patience_for(r, e);
    GT_TRY(step_qualify(on, e, &limits, error));
    if (e->status != OUTCOME_OK) GT_TRY(step_drop(on, e, error));
    if (e->cause == CAUSE_MEMORY && !on->session->refusal) GT_TRY(try_alone(r, e, &limits, error));
    r->has_advanced = r->has_advanced || (!e->defends && e->status != OUTCOME_DECLINED &&
                                          e->status != OUTCOME_SKIPPED);
    return e->status == OUTCOME_OK ? join_heat(r, e, error) : GT_OK;
}

static void note_scores(search *s, entrant *const *items, size_t count) {
    for (entrant *const *e = items; e < items + count; e++)
        search_note(s, &(*e)->candidate, entrant_is_sound(*e) ? (*e)->score.median : INFINITY);
}

static gt_status run_search(race *r, search *s, gt_error *error) {
    for (size_t noted = 0; has_time(r);) {
        GT_TRY(heat_sample(&r->heat, 0, error));
        note_scores(s, r->heat.members, r->heat.count);
        if (r->field->count) note_scores(s, r->field->items + noted, r->field->count - noted);
        noted = r->field->count;
        gt_candidate next[MOST_PROPOSED];
        const size_t count = search_propose(s, next);
        if (count == 0) break;
        r->rules->on_progress(r->rules->context, 0.5 * (double)s->count / (double)s->quota);
        for (size_t i = 0; i < count && has_time(r); i++)
            GT_TRY(admit(r, entrants_add(r->field, &next[i], s->rank), error));
    }
    return GT_OK;
}

/* Each search has an equal part of the time that is left for entries. */
static gt_status run_searches(race *r, lineup *list, gt_error *error) {
    const double close = r->entries_close;
    for (size_t i = 0; i < list->search_count; i++) {
        r->entries_close = clock_now() + (close - clock_now()) / (double)(list->search_count - i);
        GT_TRY(run_search(r, &list->searches[i], error));
    }
    return GT_OK;
}

/* The scores of those that may win: the sound entrants, or if there are none, all that are ok. */
static estimate *eligible_scores(const entrants *field) {
    estimate *scores = xcalloc(field->count, sizeof *scores);
    bool any_sound = false;
    for (size_t i = 0; i < field->count; i++)
        any_sound = any_sound || entrant_is_sound(field->items[i]);
    for (size_t i = 0; i < field->count; i++)
        if (entrant_is_sound(field->items[i]) || !any_sound) scores[i] = field->items[i]->score;
    return scores;
}

/* Brings back those from earlier heats that the leader, as it is now known, has not beaten. */
static bool recall_contenders(race *r) {
    estimate *scores = eligible_scores(r->field);
    const size_t leader = ranking_leader(scores, r->field->count), before = r->heat.count;
    for (size_t i = 0; i < r->field->count; i++) {
        entrant *e = r->field->items[i];
        if (scores[i].count && !heat_has(&r->heat, e) && heat_has_room(&r->heat, e) &&
            (i == leader || ranking_ties(&scores[i], &scores[leader])))
            r->heat.members[r->heat.count++] = e;
    }
    free(scores);
    return r->heat.count > before;
}

static gt_status run_all(race *r, lineup *list, gt_error *error) {
    for (size_t i = 0, count = r->field->count; i < count; i++) {
        r->rules->on_progress(r->rules->context,
                              list->search_count ? 0 : 0.5 * (double)i / (double)count);
        if (has_time(r))
            GT_TRY(admit(r, r->field->items[i], error));
        else
            entrant_retire(r->field->items[i], OUTCOME_SKIPPED, CAUSE_BUDGET, NO_BUDGET);
    }
    GT_TRY(run_searches(r, list, error));
    do GT_TRY(heat_settle(&r->heat, SAMPLING_S, error));
    while (clock_now() < r->rules->deadline && recall_contenders(r));
    return heat_thin(&r->heat, NULL, error);
}

static void crown(entrants *field, double reuse) {
    entrants_sort(field);
    estimate *scores = eligible_scores(field);
    const size_t leader = ranking_leader(scores, field->count),
                 winner = ranking_winner(scores, field->count);
    for (size_t i = 0; i < field->count; i++) {
        field->items[i]->won = i == winner;
        field->items[i]->tied =
            i != winner && leader < field->count && ranking_ties(&scores[i], &scores[leader]);
        entrant_conclude(field->items[i], reuse);
    }
    free(scores);
}

gt_status race_run(const race_rules *rules, lineup *list, gt_error *error) {
    session *worker = rules->track.session;
    race r = {.rules = rules,
              .field = &list->field,
              .heat.rules = rules,
              .entries_close = clock_now() + ENTRY_SHARE * (rules->deadline - clock_now())};
    const gt_status status = run_all(&r, list, error);
    if (status != GT_OK && !worker->refusal) return status;
    bool is_tainted = false;
    for (size_t i = list->field.count; i-- > 0;) {
        entrant *e = list->field.items[i];
        is_tainted = is_tainted || e->cause == CAUSE_LEAK ||
                     (e->cause == CAUSE_MEMORY && e->status == OUTCOME_FAILED);
        if (status != GT_OK)
            entrant_retire(e, OUTCOME_FAILED, CAUSE_INPUTS, worker->why_refused.message);
        if (e->cause == CAUSE_BUDGET && e->has_record) entrants_remove(&list->field, i);
    }
    if (is_tainted) session_close(worker);
    crown(&list->field, session_reuse(worker));
    return GT_OK;
}

void race_skip(lineup *list) {
    entrants *field = &list->field;
    for (size_t i = field->count; i-- > 0;) {
        entrant_retire(field->items[i], OUTCOME_SKIPPED, CAUSE_BUDGET, NO_BUDGET);
        if (field->items[i]->has_record) entrants_remove(field, i);
    }
}
