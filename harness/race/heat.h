/* The entrants whose plans are alive together, sampled in shuffled rounds. */
#ifndef HARNESS_RACE_HEAT_H
#define HARNESS_RACE_HEAT_H

#include "harness/race/rules.h"

enum { MOST_IN_A_HEAT = 64 };

typedef struct heat {
    const race_rules *rules;
    entrant *members[MOST_IN_A_HEAT];
    size_t count;
    uint64_t draws;
} heat;

bool heat_has(const heat *h, const entrant *e);
bool heat_has_room(const heat *h, const entrant *e);

/* The largest share of the host's or the device's free memory that the members hold. */
double heat_load(const heat *h);

/* About how long the members need for the least that makes them ok: a sample, their second check,
 * and the leader's sample on unseen inputs. */
double heat_time_owed(const heat *h);

/* Samples until the ranking is clear. After `seconds` it settles for a few samples each. */
gt_status heat_sample(heat *h, double seconds, gt_error *error);

/* heat_sample, the second check, and the leaders' times on unseen inputs. If those set a member
 * back, the ones that lost to it race again. */
gt_status heat_settle(heat *h, double seconds, gt_error *error);

/* After heat_settle: drops all but the contenders that leave room for `newcomer`; all if that is
 * NULL. */
gt_status heat_thin(heat *h, const entrant *newcomer, gt_error *error);

#endif
