/* Turns a trial's samples into its score, and finds the flaws that they show. */
#pragma once

#include "harness/results/trial.h"

void trial_add_sample(trial *t, const sample *taken);

/* One sample's score: by the host's clock, if the trial's work escapes its stream; and with what
 * new inputs add, if it is marked for that. */
double trial_score_of(const trial *t, const sample *taken, double reuse);

/* Updates the score, prepare / reuse + run, and the flaws. */
void trial_assess(trial *t, double reuse);

/* After the race: sets the parts of the score, and puts any warnings in the reason. */
void trial_conclude(trial *t, double reuse);
