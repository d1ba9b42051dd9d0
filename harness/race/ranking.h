/* Who needs more samples, and who won. Pure functions of the estimates. */
#pragma once

#include "harness/results/estimate.h"

#include <stdbool.h>

typedef enum urgency {
    URGENCY_CAREFUL,
    URGENCY_HURRIED, /* settles for a few samples of each */
    URGENCY_LAST     /* and this for one */
} urgency;

/* Marks the candidates to sample in the next round, and returns how many. Nothing is remembered, so
 * one that left comes back if the leader turns out slower than it seemed. */
size_t ranking_next_round(const estimate *scores, size_t count, urgency speed, bool *wanted);

/* The fastest by median; `count` if none has a sample. */
size_t ranking_leader(const estimate *scores, size_t count);

/* The first that ties with the leader; `count` if none has a sample. */
size_t ranking_winner(const estimate *scores, size_t count);

bool ranking_ties(const estimate *score, const estimate *leader);
bool ranking_has_lost(const estimate *score, const estimate *leader);

/* A quicker ranking_has_lost, for times that the device alone decides, and that hardly waver. */
bool ranking_is_screened_out(const estimate *score, const estimate *best);

/* Whether a long run was well behind both when it was first checked and when it was sampled. */
bool ranking_is_slow_twice(double first_s, const estimate *score, const estimate *leader);
