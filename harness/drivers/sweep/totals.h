/* A sweep's running totals of cases, samples and time, and the lines that print them at its end. */
#pragma once

#include "harness/race/session.h"
#include "harness/store/record.h"

typedef struct sweep_totals {
    size_t raced, reused;
    size_t out_of_budget; /* cases with candidates left when the budget ran out */
    size_t shared;        /* cases raced with another process on the GPU */
    size_t throttled, samples;
} sweep_totals;

/* Counts a race, and gives the recorder the run's times and warning so far. */
void totals_add_race(sweep_totals *totals, const trial_list *trials, int other_processes,
                     const session *worker, double began, recorder *to);

void totals_write(FILE *file, const sweep_totals *totals, const recorder *from);
