/* Guesses the times of candidates that were not measured, by regression trees that are grown until
 * they reproduce those that were. */
#pragma once

#include "harness/results/timed_space.h"

typedef struct time_model time_model;

/* `space` has at least one candidate. The same space always gives the same model. */
time_model *time_model_fit(const timed_space *space);

double time_model_log_time(const time_model *model, const int *choices);

void time_model_free(time_model *model);
