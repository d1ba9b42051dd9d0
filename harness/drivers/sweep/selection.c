#include "harness/drivers/sweep/selection.h"

#include "harness/drivers/sweep/entry_order.h"
#include "harness/race/limits.h"

#include <gputune/random.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The standing leaders are the best few that are within this factor of the first. */
static const double LEADING = 1.1;

/* An older time that is better than the winner's by this factor has a claim to its place. */
static const double CLAIM = 1.03;

static bool is_scheduled_alike(const selection *rules, const result *row) {
    return strcmp(row->scheduling.hex, rules->scheduling) == 0;
}

/* The current outcome of the candidate that a duplicate is the same as, or NULL. */
static const result *twin_of(const case_results *known, const result *duplicate) {
    const size_t start = strlen(DUPLICATE_OF);
    return strlen(duplicate->reason) > start ? results_named(known, duplicate->reason + start)
                                             : NULL;
}

static due_reason reason_of_skipped(const selection *rules, const result *row) {
    const result *winner = results_winner(rules->known);
    if (row->cause == CAUSE_NO_GPU) return rules->has_gpu ? DUE_SKIPPED : NOT_DUE;
    const result *twin = row->cause == CAUSE_DUPLICATE ? twin_of(rules->known, row) : NULL;
    if (twin && twin->ok && !rules->fresh && !rules->exhaustive) return NOT_DUE;
    const bool is_hopeless = row->cause == CAUSE_HOPELESS && row->seed == rules->settings->seed &&
                             is_scheduled_alike(rules, row) && winner &&
                             is_beaten(row->limit_s, winner->score_s);
    return is_hopeless && !rules->fresh && !rules->exhaustive ? NOT_DUE : DUE_SKIPPED;
}

static due_reason reason_of(const selection *rules, const char *name) {
    const result *row = results_named(rules->known, name), *winner = results_winner(rules->known);
    if (!row) {
        static const due_reason by_change[STALENESSES] = {[STALE_GONE] = DUE_NEW,
                                                          [STALE_ENVIRONMENT] = DUE_ENVIRONMENT,
                                                          [STALE_OPERATION] = DUE_OPERATION,
                                                          [STALE_CODE] = DUE_CODE};
        row = results_stale_named(rules->known, name);
        return row ? by_change[row->staleness] : DUE_NEW;
    }
    const outcome status = outcome_named(row->status);
    if (status == OUTCOME_SKIPPED) return reason_of_skipped(rules, row);
    if (rules->fresh || (rules->exhaustive && row->ok && !row->exhaustive)) return DUE_ASKED;
    if (!is_scheduled_alike(rules, row)) return DUE_SCHEDULING;
    if (row->seed != rules->settings->seed) return DUE_SEED;
    if (status == OUTCOME_TIMEOUT && rules->settings->timeout > row->limit_s) return DUE_LIMIT;
    if (row->cause == CAUSE_MEMORY || row->cause == CAUSE_INPUTS) return DUE_CONDITIONS;
    /* It has a time that no winner has beaten: there is none, or the winner never raced it. */
    const bool has_claim = winner ? result_is_sound(row) && row->run_id != winner->run_id &&
                                        CLAIM * row->score_s < winner->score_s
                                  : row->ok;
    return has_claim ? DUE_CLAIM : NOT_DUE;
}

static void enter(const selection *rules, const gt_candidate *candidate, int rank,
                  due_reason reason, race_queue *out, due_counts *why) {
    trial *t = trials_add(&out->trials, candidate, rank);
    const result *row = results_named(rules->known, t->name),
                 *stale = results_stale_named(rules->known, t->name);
    t->has_record = row != NULL;
    t->defends = reason == DUE_LEADER;
    why->counts[reason]++;
    if (reason == DUE_ENVIRONMENT && stale) why->older_run = stale->run_id;
    if (reason == DUE_SCHEDULING && row && !why->older_run) why->older_run = row->run_id;
}

static void enter_if_due(const selection *rules, const gt_candidate *candidate, int rank,
                         race_queue *out, due_counts *why) {
    char name[GT_CANDIDATE_NAME_SIZE];
    gt_candidate_name(candidate, name);
    const due_reason reason = reason_of(rules, name);
    if (reason != NOT_DUE) enter(rules, candidate, rank, reason, out, why);
}

/* A search that has the spaces which the patterns name in the variant. */
static search named_spaces(const selection *rules, const gt_variant *variant, int rank) {
    search s = {.rank = rank,
                .quota = rules->settings->search ? (size_t)rules->settings->search : LARGE_SPACE,
                .seed = gt_random_bits((uint64_t)rules->settings->seed, (uint64_t)rank)};
    const strings *patterns = &rules->settings->variants;
    const result *winner = results_winner(rules->known);
    for (size_t i = 0; i < patterns->count || i == 0; i++) {
        const char *pattern = patterns->count ? patterns->items[i] : "*";
        if (strcmp(pattern, WINNER_PATTERN) == 0) pattern = winner ? winner->name : "";
        param_space space;
        if (space_of(variant, pattern, &space)) *PUSH(s.spaces, s.space_count) = space;
    }
    return s;
}

/* Lists the candidates, and stops at one more than the quota. */
static gt_status enumerate(const search *s, gt_candidate **out, size_t *count, gt_error *error) {
    for (size_t i = 0; i < s->space_count; i++) {
        const search earlier = {.spaces = s->spaces, .space_count = i};
        gt_candidate next;
        for (bool more = space_first(&s->spaces[i], &next); more && *count <= s->quota;
             more = space_next(&s->spaces[i], &next))
            if (!search_covers(&earlier, &next)) *PUSH(*out, *count) = next;
        GT_TRY(space_walk_status(&s->spaces[i], &next, error));
    }
    return GT_OK;
}

static bool candidate_named(const gt_variant *variant, const result *row, gt_candidate *out) {
    param_space space;
    char name[GT_CANDIDATE_NAME_SIZE];
    if (strcmp(variant->name, row->variant) != 0 || !space_of(variant, row->name, &space) ||
        !space_first(&space, out))
        return false;
    gt_candidate_name(out, name);
    return strcmp(name, row->name) == 0;
}

static void start_from(const selection *rules, search *s, const gt_candidate *start,
                       race_queue *out, due_counts *why) {
    if (s->count >= s->quota || search_has_seen(s, start) || !search_covers(s, start)) return;
    search_note(s, start, INFINITY);
    enter_if_due(rules, start, s->rank, out, why);
}

/* `rows` has the fastest first. */
static void start_from_best(const selection *rules, search *s, const gt_variant *variant,
                            const result *rows, size_t count, race_queue *out, due_counts *why) {
    gt_candidate start;
    for (size_t i = 0, found = 0; i < count && found < MOST_LEADERS; i++) {
        if (!rows[i].ok || !candidate_named(variant, &rows[i], &start)) continue;
        start_from(rules, s, &start, out, why);
        found++;
    }
}

/* The search goes on from what is stored. It also tries the best before a change, the best of the
 * neighbouring cases, and the first candidate. */
static void start_search(const selection *rules, search *s, const gt_candidate *first,
                         race_queue *out, due_counts *why) {
    const case_results *known = rules->known;
    gt_candidate candidate;
    for (size_t i = 0; i < known->count; i++) {
        const result *timed = known->rows[i].cause == CAUSE_DUPLICATE
                                  ? twin_of(known, &known->rows[i])
                                  : &known->rows[i];
        if (!candidate_named(first->variant, &known->rows[i], &candidate) ||
            !search_covers(s, &candidate))
            continue;
        search_note(s, &candidate, timed && result_is_sound(timed) ? timed->score_s : INFINITY);
        enter_if_due(rules, &candidate, s->rank, out, why);
    }
    start_from_best(rules, s, first->variant, known->stale_rows, known->stale, out, why);
    for (size_t i = 0; i < MOST_NEIGHBOUR_CASES; i++)
        if (rules->neighbours[i])
            start_from_best(rules, s, first->variant, rules->neighbours[i]->rows,
                            rules->neighbours[i]->count, out, why);
    start_from(rules, s, first, out, why);
}

static gt_status select_variant(const selection *rules, const gt_variant *variant, int rank,
                                race_queue *out, due_counts *why, gt_error *error) {
    search s = named_spaces(rules, variant, rank);
    gt_candidate *named = NULL;
    size_t count = 0;
    const gt_status status = enumerate(&s, &named, &count, error);
    /* Even with a quota that covers it, a large space is taken in a search's order, since time may
     * run out. */
    const bool is_searched = count > s.quota || (count > LARGE_SPACE && !rules->exhaustive);
    if (is_searched && !rules->settings->search) s.quota = DEFAULT_SEARCH;
    if (count < s.quota) s.quota = count;
    if (is_searched) start_search(rules, &s, named, out, why);
    for (size_t i = 0; i < count && !is_searched; i++)
        enter_if_due(rules, &named[i], rank, out, why);
    free(named);
    why->searched += is_searched;
    if (is_searched && s.count < s.quota && (rules->has_gpu || variant_is_on_host(variant))) {
        why->counts[DUE_SEARCH] += s.quota - s.count;
        *PUSH(out->searches, out->search_count) = s;
    } else {
        search_clear(&s);
    }
    return status;
}

static void enter_leader(const selection *rules, const result *row, bool is_first, race_queue *out,
                         due_counts *why) {
    const gt_variant *variant = NULL;
    gt_candidate candidate;
    for (int rank = 0; (variant = gt_registry_variant(rules->registry, rules->op, rank)); rank++) {
        if (!candidate_named(variant, row, &candidate) || trials_find(&out->trials, &candidate))
            continue;
        search named = named_spaces(rules, variant, rank);
        if (is_first || search_covers(&named, &candidate))
            enter(rules, &candidate, rank, DUE_LEADER, out, why);
        search_clear(&named);
    }
}

static void enter_leaders(const selection *rules, race_queue *out, due_counts *why) {
    const result *first = NULL;
    size_t count = 0;
    for (const result *row = rules->known->rows;
         row < rules->known->rows + rules->known->count && count < MOST_LEADERS; row++) {
        if (!(result_is_sound(row) || row->winner) ||
            (first && row->score_s > LEADING * first->score_s))
            continue;
        first = first ? first : row;
        enter_leader(rules, row, count++ == 0, out, why);
    }
}

gt_status selection_make(const selection *rules, race_queue *out, due_counts *why,
                         gt_error *error) {
    const gt_variant *variant = NULL;
    for (int rank = 0; (variant = gt_registry_variant(rules->registry, rules->op, rank)); rank++)
        GT_TRY(select_variant(rules, variant, rank, out, why, error));
    if (race_queue_size(out) == 0) return GT_OK;
    enter_leaders(rules, out, why);
    order_by_promise(rules, &out->trials);
    return GT_OK;
}

bool selection_lacks_correct(const case_results *known) {
    size_t counts[OUTCOMES] = {0};
    for (const result *row = known->rows; row < known->rows + known->count; row++) {
        if (row->cause == CAUSE_BUDGET || row->cause == CAUSE_HOPELESS) return false;
        counts[outcome_named(row->status)]++;
    }
    return outcomes_lack_correct(counts);
}
