/* Walks the candidates that a constraint allows, in the fixed order: the last parameter changes
 * fastest. It is a depth-first search with conflict-directed backjumping. When the constraint
 * refuses a combination, the parameters that it read are the conflict, and the search goes straight
 * back to the last of those. */
#include "harness/library/core/space.h"

/* A space smaller than this is walked whole, which is right however the constraint reads it. */
static const double FEWEST_TO_PRUNE = 1e6;

enum { MOST_REFUSALS = 10000000 };

static bool is_large(const param_space *space, int count) {
    double combinations = 1;
    for (int i = 0; i < count && combinations < FEWEST_TO_PRUNE; i++)
        if (!(space->pinned & param_bit(i))) combinations *= space_values(space->origin.variant, i);
    return combinations >= FEWEST_TO_PRUNE;
}

static param_set first_params(int count) {
    return count == GT_MAX_PARAMS ? EVERY_PARAM : param_bit(count) - 1;
}

/* Gives the last parameter of `conflict` its next value, and returns how many parameters are then
 * settled; 0 at the end of the space. One with no value left passes on all that ruled out its
 * values. */
static int backjump(gt_candidate *candidate, param_set conflict,
                    param_set conflicts[GT_MAX_PARAMS]) {
    while (conflict) {
        const int last = GT_MAX_PARAMS - 1 - __builtin_clzll(conflict);
        conflicts[last] |= conflict & ~param_bit(last);
        if (candidate->variant->params[last].values[candidate->choice[last] + 1]) {
            candidate->choice[last]++;
            return last + 1;
        }
        conflict = conflicts[last];
    }
    return 0;
}

typedef enum start { FROM_ORIGIN, FROM_HERE, AFTER_HERE } start;

static bool walk(const param_space *space, gt_candidate *candidate, start from) {
    const int count = variant_param_count(candidate->variant);
    const param_set movable = first_params(count) & ~space->pinned;
    const bool has_constraint = candidate->variant->allows,
               prunes = has_constraint && is_large(space, count);
    /* Nothing is known of the values before a starting point, so all earlier parameters count. */
    param_set conflicts[GT_MAX_PARAMS] = {0};
    for (int i = 0; i < count; i++) conflicts[i] = movable & first_params(i);
    int settled = from == FROM_ORIGIN ? 0 : count;
    if (from == AFTER_HERE && !(settled = backjump(candidate, movable, conflicts))) return false;

    for (int refusals = 0; refusals < MOST_REFUSALS;) {
        /* Parameters that are not settled keep their last values. Those have probably passed their
         * own rules, which lets the constraint get as far as the rules on the settled ones. */
        param_set reads = 0;
        const bool is_refused = has_constraint && (prunes || settled == count) &&
                                !candidate_is_allowed(candidate, &reads);
        const param_set conflict = prunes && reads ? reads & movable : movable;
        if (is_refused && !(conflict & ~first_params(settled))) {
            refusals++;
            if (!(settled = backjump(candidate, conflict, conflicts))) return false;
        } else if (settled == count) {
            return true;
        } else {
            candidate->choice[settled] = space->origin.choice[settled];
            conflicts[settled++] = 0;
        }
    }
    candidate->variant = NULL;
    return false;
}

bool space_first(const param_space *space, gt_candidate *out) {
    *out = space->origin;
    return walk(space, out, FROM_ORIGIN);
}

bool space_next(const param_space *space, gt_candidate *candidate) {
    return walk(space, candidate, AFTER_HERE);
}

bool space_seek(const param_space *space, gt_candidate *candidate) {
    return walk(space, candidate, FROM_HERE);
}

gt_status space_walk_status(const param_space *space, const gt_candidate *last, gt_error *error) {
    if (last->variant) return GT_OK;
    return GT_FAIL(
        error, GT_INVALID,
        "the constraint of variant %s refused %d combinations in a row; have it test each rule as "
        "soon as it has read that rule's parameters, or pin some parameters",
        space->origin.variant->name, MOST_REFUSALS);
}

bool gt_candidate_first(const gt_variant *variant, gt_candidate *out) {
    return space_first(&(param_space){.origin.variant = variant}, out);
}

bool gt_candidate_next(gt_candidate *candidate) {
    return space_next(&(param_space){.origin.variant = candidate->variant}, candidate);
}
