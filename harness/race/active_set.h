/* The active set: the trials whose plans are in the worker's memory at once. They are sampled in
 * shuffled rounds, so that a drift in the machine's speed favours none. */
#pragma once

#include "harness/race/rules.h"

enum { MOST_ACTIVE = 64 };

typedef struct active_set {
    const race_rules *rules;
    trial *trials[MOST_ACTIVE];
    size_t count;
    uint64_t draws;
} active_set;

bool active_set_has(const active_set *h, const trial *t);
bool active_set_has_room(const active_set *h, const trial *t);

/* The largest share of the host's or the device's free memory that the trials hold. */
double active_set_load(const active_set *h);

/* About how long the trials need for the least that makes them ok: a sample, their second check,
 * and the leader's sample on unseen inputs. */
double active_set_time_owed(const active_set *h);

/* Samples until the ranking is clear. After `seconds` it settles for a few samples each. */
gt_status active_set_sample(active_set *h, double seconds, gt_error *error);

/* active_set_sample, the second check, and the leaders' times on unseen inputs. If those set a
 * member back, the ones that lost to it race again. */
gt_status active_set_settle(active_set *h, double seconds, gt_error *error);

/* After active_set_settle: drops all but the contenders that leave room for `newcomer`; all if that
 * is NULL. */
gt_status active_set_thin(active_set *h, const trial *newcomer, gt_error *error);
