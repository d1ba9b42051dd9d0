#include "harness/sweep/selection.h"

#include "harness/race/ranking.h"

#include <string.h>

static bool has_status(const result *row, outcome status) {
    return row && strcmp(row->status, outcome_name(status)) == 0;
}

static bool is_chosen(const selection *rules, const entrant *e, const result *row) {
    const strings *patterns = &rules->settings->variants;
    for (size_t i = 0; i < patterns->count; i++)
        if (row && row->winner && strcmp(patterns->items[i], "winner") == 0) return true;
    return entrant_is_named(e, patterns->items, patterns->count);
}

/* Whether it has a time that no winner has beaten: there is none, or the winner never raced it. */
static bool has_claim(const case_results *known, const result *row) {
    const result *winner = results_winner(known);
    return row->ok && (!winner || TIE_FACTOR * row->score_s < winner->score_s);
}

/* Whether measuring it would tell anything new. */
static bool is_due(const selection *rules, const case_results *known, const result *row) {
    if (!row) return true;
    if (!rules->has_budget) return false;
    if (has_status(row, OUTCOME_SKIPPED))
        return rules->has_gpu || strncmp(row->reason, NO_GPU_REASON, strlen(NO_GPU_REASON)) != 0;
    if (has_status(row, OUTCOME_TIMEOUT) && rules->settings->timeout > row->timeout_s) return true;
    return rules->fresh || row->lacked_memory || row->seed != rules->settings->seed ||
           has_claim(known, row);
}

void selection_apply(const selection *rules, const case_results *known, entrants *field) {
    bool any_due = false;
    for (size_t i = 0; i < field->count; i++) {
        const result *row = results_named(known, field->items[i].name);
        any_due = any_due || (is_chosen(rules, &field->items[i], row) && is_due(rules, known, row));
    }
    size_t kept = 0;
    for (size_t i = 0; i < field->count && any_due; i++) {
        const result *row = results_named(known, field->items[i].name);
        const bool chosen = is_chosen(rules, &field->items[i], row);
        const bool defends = rules->has_budget && row && row->ok && (chosen || row == known->rows);
        if (defends || (chosen && is_due(rules, known, row)))
            field->items[kept++] = field->items[i];
    }
    field->count = kept;
    for (size_t i = 0; i < kept && !rules->has_budget; i++)
        entrant_retire(&field->items[i], OUTCOME_SKIPPED, "no budget left");
}

bool selection_is_bad_news(const case_results *known) {
    size_t skipped = 0, declined = 0;
    for (size_t i = 0; i < known->count; i++) {
        if (known->rows[i].ok) return false;
        skipped += has_status(&known->rows[i], OUTCOME_SKIPPED);
        declined += has_status(&known->rows[i], OUTCOME_DECLINED);
    }
    return skipped + declined < known->count || (declined && !skipped);
}
