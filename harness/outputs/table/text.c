/* The table for people. */
#include "harness/outputs/table/formats.h"

#include "harness/util/units.h"

#include <string.h>

static int at_least(int width, const char *text) {
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

typedef const result *chooser(const case_results *results);

static const char *name_of(const case_results *results, const result *winner) {
    return winner ? winner->name : results->stale ? "(stale)" : "(none)";
}

static void write_rows(FILE *file, const device_results *device, chooser *choose) {
    int case_width = at_least(0, "case"), winner_width = at_least(0, "winner");
    for (const case_results *each = device->cases; each < device->cases + device->count; each++) {
        case_width = at_least(case_width, each->label);
        winner_width = at_least(winner_width, name_of(each, choose(each)));
    }
    static const char row[] = "%-*s  %-*s  %9s  %9s  %9s\n";
    fprintf(file, row, case_width, "case", winner_width, "winner", "time", "vs naive", "vs vendor");
    for (const case_results *each = device->cases; each < device->cases + device->count; each++) {
        const result *winner = choose(each);
        fprintf(file, row, case_width, each->label, winner_width, name_of(each, winner),
                winner ? say_time(winner->score_s).text : "-",
                say_ratio(results_speedup(each, winner, "naive")).text,
                say_ratio(results_speedup(each, winner, "vendor")).text);
    }
}

void table_write_winners(FILE *file, const device_results *device) {
    write_rows(file, device, results_winner);
}

gt_status table_write_text(FILE *file, const void *context, gt_error *error) {
    (void)error;
    const device_results *device = context;
    fprintf(file, "Tuning table for %s, last swept %s\n\n", device->name, device->swept_at);
    write_rows(file, device, results_pick);
    return GT_OK;
}
