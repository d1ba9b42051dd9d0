/* What a sweep has done and spent, and what it says about that at its end. */
#ifndef HARNESS_SWEEP_ACCOUNT_H
#define HARNESS_SWEEP_ACCOUNT_H

#include "harness/store/record.h"

typedef struct account {
    size_t raced, reused;
    size_t unfunded; /* cases with candidates left when the budget ran out */
    size_t shared;   /* cases raced with another process on the GPU */
    size_t throttled, samples;
} account;

/* Counts a race, and gives the recorder the run's times and warning so far. */
void account_add_race(account *book, const entrants *field, int other_processes,
                      const session *worker, double began, recorder *to);

void account_write(FILE *file, const account *book, const recorder *from);

#endif
