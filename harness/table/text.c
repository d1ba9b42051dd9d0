/* The table for people. */
#include "harness/table/formats.h"

#include "harness/util/units.h"

#include <string.h>

static int at_least(int width, const char *text) {
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

static const char *winner_name(const case_results *results) {
    if (results_winner(results)) return results_winner(results)->name;
    return results->stale ? "(stale)" : "(none)";
}

void table_write_winners(FILE *file, const device_results *device) {
    int case_width = at_least(0, "case"), winner_width = at_least(0, "winner");
    for (size_t i = 0; i < device->count; i++) {
        case_width = at_least(case_width, device->cases[i].label);
        winner_width = at_least(winner_width, winner_name(&device->cases[i]));
    }
    static const char row[] = "%-*s  %-*s  %9s  %9s  %9s\n";
    fprintf(file, row, case_width, "case", winner_width, "winner", "time", "vs naive", "vs vendor");
    for (size_t i = 0; i < device->count; i++) {
        const case_results *results = &device->cases[i];
        const result *winner = results_winner(results);
        fprintf(file, row, case_width, results->label, winner_width, winner_name(results),
                winner ? say_time(winner->score_s).text : "-",
                say_ratio(results_speedup(results, "naive")).text,
                say_ratio(results_speedup(results, "vendor")).text);
    }
}

gt_status table_write_text(FILE *file, const void *context, gt_error *error) {
    (void)error;
    const device_results *device = context;
    fprintf(file, "Tuning table for %s, last swept %s\n\n", device->name, device->swept_at);
    table_write_winners(file, device);
    return GT_OK;
}
