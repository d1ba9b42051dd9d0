#include "harness/drivers/sweep/summary.h"

#include "harness/library/core/candidate.h"
#include "harness/store/edges.h"
#include "harness/store/reason_groups.h"
#include "harness/util/alloc.h"
#include "harness/util/units.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PARAMS_NAMED = 3 };

static void write_gain(FILE *file, const case_results *results, const char *kind,
                       const char *description) {
    const result *best = results_best_of_kind(results, kind);
    if (best && !best->winner)
        fprintf(file, "    %s the speed of %s, %s\n",
                say_ratio(results_speedup(results, results_winner(results), kind)).text,
                description, best->name);
}

static void write_winner(FILE *file, const case_results *results) {
    const result *winner = results_winner(results);
    size_t ties = 0, untried = 0;
    for (const result *row = results->rows; row < results->rows + results->count; row++) {
        ties += row->tied;
        untried += row->cause == CAUSE_BUDGET || row->cause == CAUSE_HOPELESS;
    }
    if (!winner && untried) {
        fprintf(file, "  no winner yet: the budget ran out before %zu candidate%s could finish\n",
                untried, plural((double)untried));
        return;
    }
    if (!winner) {
        fputs(results->count ? "  no winner\n"
                             : "  no winner: it has not been swept, and no candidate is selected\n",
              file);
        return;
    }
    fprintf(file, "  winner %s: %s (%s, %d samples)", winner->name, say_time(winner->score_s).text,
            say_interval(winner->ci_low_s, winner->ci_high_s).text, winner->samples);
    if (ties) fprintf(file, ", tied with %zu other%s", ties, plural((double)ties));
    fputc('\n', file);
    write_gain(file, results, "naive", "the naive variant");
    write_gain(file, results, "vendor", "the best vendor variant");
}

static void write_ranking(FILE *file, const case_results *results) {
    const result **leaders = NULL;
    strings seen = {0};
    size_t count = 0;
    int width = 0;
    for (const result *row = results->rows; row < results->rows + results->count; row++) {
        if (!strings_add_new(&seen, row->variant) || !row->ok) continue;
        *PUSH(leaders, count) = row;
        if ((int)strlen(row->name) > width) width = (int)strlen(row->name);
    }
    for (size_t i = 0; i < count; i++) {
        const result *row = leaders[i];
        fprintf(file, "  %-8s %-*s  %-6s %9s %7s %9s%s%s\n", row->status, width, row->name,
                row->kind, say_time(row->score_s).text,
                say_ratio(row->score_s / results->rows[0].score_s).text,
                say_bytes(row->peak_device_bytes).text, row->metrics[0] ? "  " : "", row->metrics);
    }
    strings_clear(&seen);
    free(leaders);
}

static void write_importance(FILE *file, const tuned_variant *v) {
    size_t named = 0;
    while (named < v->param_count && named < MOST_PARAMS_NAMED && v->params[named].matters) named++;
    if (!named) return;
    fprintf(file, "  what matters most in %s:", v->name);
    for (size_t i = 0; i < named; i++)
        fprintf(file, "%s %s %s", i ? "," : "", v->params[i].name,
                say_ratio(v->params[i].factor).text);
    fputs(" (the mean change in time when one alone changes)\n", file);
}

/* For the fastest variant that has parameters, and for those that the user is tuning. */
static void write_params(FILE *file, const case_results *results) {
    tuned_variants tuned = tuned_variants_of(results);
    for (size_t i = 0; i < tuned.count; i++) {
        const tuned_variant *v = &tuned.items[i];
        if (i == 0 || (v->candidates->row->flags & FROM_CONFIG)) write_importance(file, v);
        char *advice = edges_advice(v);
        if (advice) fprintf(file, "  %s\n", advice);
        free(advice);
    }
    tuned_variants_clear(&tuned);
}

/* Names each of the group's variants once, with its number of candidates, and gives one reason. */
static void write_group(FILE *file, const result *rows, const reason_group *group) {
    const result *first = &rows[group->members[0]];
    strings named = {0};
    fprintf(file, "  %-8s", first->ok ? "warning" : first->status);
    for (size_t i = 0; i < group->count; i++) {
        const result *row = &rows[group->members[i]];
        if (!strings_add_new(&named, row->variant)) continue;
        size_t alike = 0;
        for (size_t j = i; j < group->count; j++)
            alike += strcmp(rows[group->members[j]].variant, row->variant) == 0;
        fprintf(file, "%s %s", i ? "," : "", alike == 1 ? row->name : row->variant);
        if (alike > 1) fprintf(file, " (%zu)", alike);
    }
    if (!group->is_verbatim) fprintf(file, ", such as %s", first->name);
    fprintf(file, ": %s\n", first->reason);
    strings_clear(&named);
}

static void write_reasons(FILE *file, const case_results *results) {
    const result **rows = xcalloc(results->count, sizeof(const result *));
    for (size_t i = 0; i < results->count; i++) rows[i] = &results->rows[i];
    reason_groups groups = reason_groups_of(rows, results->count);
    for (size_t i = 0; i < groups.count; i++) write_group(file, results->rows, &groups.items[i]);
    reason_groups_clear(&groups);
    free(rows);
}

void summary_write(FILE *file, const case_results *results, bool from_database) {
    if (strcmp(results->name, results->op) != 0) fprintf(file, "[%s] ", results->name);
    fprintf(file, "%s%s\n", results->label, from_database ? "  (from the database)" : "");
    write_winner(file, results);
    write_ranking(file, results);
    write_params(file, results);
    write_reasons(file, results);
    fputc('\n', file);
}
