#include "harness/drivers/sweep/summary.h"

#include "harness/util/units.h"

#include <string.h>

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
    if (!winner) {
        fputs(results->count ? "  no winner\n"
                             : "  no winner: it has not been swept, and no candidate is selected\n",
              file);
        return;
    }
    size_t ties = 0;
    for (size_t i = 0; i < results->count; i++) ties += results->rows[i].tied;
    fprintf(file, "  winner %s: %s (%s, %d samples)", winner->name, say_time(winner->score_s).text,
            say_interval(winner->ci_low_s, winner->ci_high_s).text, winner->samples);
    if (ties) fprintf(file, ", tied with %zu other%s", ties, plural((double)ties));
    fputc('\n', file);
    write_gain(file, results, "naive", "the naive variant");
    write_gain(file, results, "vendor", "the best vendor variant");
}

static void write_ranking(FILE *file, const case_results *results) {
    int width = 0;
    for (size_t i = 0; i < results->count; i++)
        if (results_leads_variant(results, &results->rows[i]) &&
            (int)strlen(results->rows[i].name) > width)
            width = (int)strlen(results->rows[i].name);
    for (size_t i = 0; i < results->count; i++) {
        const result *row = &results->rows[i];
        if (!results_leads_variant(results, row)) continue;
        fprintf(file, "  %-8s %-*s  %-6s %9s %7s %9s%s%s\n", row->status, width, row->name,
                row->kind, say_time(row->score_s).text,
                say_ratio(row->score_s / results->rows[0].score_s).text,
                say_bytes(row->peak_device_bytes).text, row->metrics[0] ? "  " : "", row->metrics);
    }
}

static bool same_failure(const result *a, const result *b) {
    return strcmp(a->status, b->status) == 0 && strcmp(a->reason, b->reason) == 0;
}

/* Names every variant that shares this row's status and reason, once, with its number of
 * candidates. */
static void write_failure(FILE *file, const case_results *results, const result *first) {
    const result *end = results->rows + results->count;
    for (const result *row = results->rows; row < first; row++)
        if (same_failure(row, first)) return;
    fprintf(file, "  %-8s", first->ok ? "warning" : first->status);
    for (const result *row = first; row < end; row++) {
        size_t before = 0, alike = 0;
        for (const result *other = first; other < end && same_failure(row, first); other++) {
            const bool counts =
                same_failure(other, first) && strcmp(other->variant, row->variant) == 0;
            alike += counts;
            before += counts && other < row;
        }
        if (before || !alike) continue;
        fprintf(file, "%s %s", row == first ? "" : ",", alike == 1 ? row->name : row->variant);
        if (alike > 1) fprintf(file, " (%zu)", alike);
    }
    fprintf(file, ": %s\n", first->reason);
}

void summary_write(FILE *file, const case_results *results, bool from_database) {
    if (strcmp(results->name, results->op) != 0) fprintf(file, "[%s] ", results->name);
    fprintf(file, "%s%s\n", results->label, from_database ? "  (from the database)" : "");
    write_winner(file, results);
    write_ranking(file, results);
    for (size_t i = 0; i < results->count; i++)
        if (!results->rows[i].ok || results->rows[i].reason[0])
            write_failure(file, results, &results->rows[i]);
    fputc('\n', file);
}
