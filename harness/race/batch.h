/* Compiles trials in batches between the samples, and finds those that come out the same. */
#pragma once

#include "harness/race/rules.h"

/* Compiles some of the trials from `first` up to `end`, and gives the index after the last. */
size_t batch_compile(const race_rules *rules, const trial_list *trials, size_t first, size_t end,
                     double until);

/* Skips a trial if one that was tried before it has the same code and launches, and says whether it
 * did. */
bool batch_skip_duplicate(const trial_list *trials, trial *t);

/* At the end of a race: a duplicate of one that went wrong has gone wrong too. */
void batch_share_failures(const trial_list *trials);
