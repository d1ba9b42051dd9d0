#include "harness/drivers/sweep/totals.h"

#include "harness/util/clock.h"
#include "harness/util/units.h"

void totals_add_race(sweep_totals *totals, const trial_list *trials, int other_processes,
                     const session *worker, double began, recorder *to) {
    size_t measured = 0, out_of_budget = 0;
    for (trial *const *t = trials->items; t < trials->items + trials->count; t++) {
        out_of_budget += (*t)->cause == CAUSE_BUDGET;
        measured += (*t)->cause != CAUSE_BUDGET;
        totals->samples += (*t)->sample_count;
        totals->throttled += (*t)->throttled;
    }
    totals->raced += measured > 0;
    totals->out_of_budget += out_of_budget > 0 || measured == 0;
    totals->shared += other_processes > 0;
    if (totals->shared)
        snprintf(to->warning, sizeof to->warning,
                 "another process was on the GPU during %zu case%s, which can spoil times, power "
                 "and peak memory",
                 totals->shared, plural((double)totals->shared));
    to->spent[ON_OVERHEAD] = clock_now() - began;
    for (int kind = 0; kind < ON_OVERHEAD; kind++) {
        to->spent[kind] = worker->spent[kind];
        to->spent[ON_OVERHEAD] -= worker->spent[kind];
    }
}

void totals_write(FILE *file, const sweep_totals *totals, const recorder *from) {
    double total = 0;
    for (int kind = 0; kind < ACTIVITIES; kind++) total += from->spent[kind];
    fprintf(file, "Measured %zu case%s", totals->raced, plural((double)totals->raced));
    if (totals->raced) fprintf(file, " in %s", say_time(total).text);
    if (totals->reused)
        fprintf(file, "; %zu already in the database (--fresh measures again)", totals->reused);
    if (totals->out_of_budget)
        fprintf(file, "; %zu unfinished when the budget ran out (the same command goes on)",
                totals->out_of_budget);
    for (int kind = 0; kind < ACTIVITIES && totals->raced; kind++)
        fprintf(file, "%s %s %s", kind ? "," : "\nTime:", activity_name(kind),
                say_time(from->spent[kind]).text);
    fputc('\n', file);
    if (totals->throttled)
        fprintf(file,
                "Throttled: %zu of %zu samples, which are set aside where enough others remain\n",
                totals->throttled, totals->samples);
    if (from->warning[0]) fprintf(file, "Warning: %s\n", from->warning);
}
