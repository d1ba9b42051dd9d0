/* Who needs more samples, and who won. Pure functions of the estimates, which come in the fixed
 * order. */
#ifndef HARNESS_RACE_RANKING_H
#define HARNESS_RACE_RANKING_H

#include "harness/race/estimate.h"

#include <stdbool.h>

/* Scores within this factor of the best are a tie. */
#define TIE_FACTOR 1.02

/* Marks the candidates to sample in the next round, and returns how many. Nothing is remembered, so
 * one that left comes back if the leader turns out slower than it seemed. `hurry` settles for a few
 * samples each. */
size_t ranking_next_round(const estimate *scores, size_t count, bool hurry, bool *wanted);

/* The fastest by median; `count` if none has a sample. */
size_t ranking_leader(const estimate *scores, size_t count);

/* The first that ties with the leader; `count` if none has a sample. */
size_t ranking_winner(const estimate *scores, size_t count);

bool ranking_ties(const estimate *score, const estimate *leader);

#endif
