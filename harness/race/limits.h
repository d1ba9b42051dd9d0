/* How long a candidate's first run may take, given how the others have done. */
#pragma once

#include "harness/race/rules.h"

/* The best score, or before any sample the time of a first call. Infinite if no sound trial has
 * run. `like` may name a kind. */
double best_so_far(const trial_list *trials, const gt_variant *like);

/* All but `until`, which is infinite. On a `last_try` it is never dropped for want of a rival. */
time_limits limits_for(const race_rules *rules, const trial_list *trials, const trial *t,
                       bool last_try);

/* Whether one that was stopped at `limit_s` has lost to that score. */
bool is_beaten(double limit_s, double score_s);

/* Whether it was dropped as hopeless and could still matter: its rival has since proved wrong or
 * slower, or it had none. */
bool deserves_last_try(const race_rules *rules, const trial_list *trials, const trial *t);
