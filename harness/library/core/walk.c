/* Walks the candidates that a constraint allows. It counts like an odometer whose wheels are the
 * parameters, in the order that the constraint reads them. A refusal cannot depend on parameters
 * that were not read, so those are left out, and all their combinations are passed over at once.
 * This is the search of Korat (Boyapati, Khurshid and Marinov, 2002). */
#include "harness/library/core/space.h"

/* A space that is no larger is walked whole and in the declared order, which is right however the
 * constraint reads it. In a larger one, the walk gives up after this many refusals in a row. */
enum { LONGEST_WALK = 10000000 };

static bool is_large(const param_space *space, int count) {
    double combinations = 1;
    for (int i = 0; i < count && combinations <= LONGEST_WALK; i++)
        if (!(space->pinned & param_bit(i))) combinations *= space_values(space->origin.variant, i);
    return combinations > LONGEST_WALK;
}

/* Turns the last wheel, and carries. False once every wheel is back at the origin. */
static bool advance(const param_space *space, const param_order *wheels, gt_candidate *candidate) {
    for (int i = wheels->count - 1; i >= 0; i--) {
        const int param = wheels->params[i];
        int *choice = &candidate->choice[param];
        *choice = candidate->variant->params[param].values[*choice + 1] ? *choice + 1 : 0;
        if (*choice != space->origin.choice[param]) return true;
    }
    return false;
}

static bool walk(const param_space *space, gt_candidate *candidate, bool must_move) {
    const int count = variant_param_count(candidate->variant);
    const bool has_constraint = candidate->variant->allows,
               prunes = has_constraint && is_large(space, count);
    for (int refusals = 0; refusals <= LONGEST_WALK; refusals++, must_move = false) {
        param_order wheels = {.seen = space->pinned};
        const bool is_allowed =
            prunes ? candidate_is_allowed(candidate, &wheels)
                   : must_move || !has_constraint || candidate->variant->allows(candidate);
        if (is_allowed && !must_move) return true;
        /* A constraint that used no accessor may have read every choice for itself. */
        for (int i = 0; i < count && (is_allowed || !wheels.has_read); i++)
            param_order_add(&wheels, i);
        if (!advance(space, &wheels, candidate)) return false;
    }
    candidate->variant = NULL;
    return false;
}

bool space_first(const param_space *space, gt_candidate *out) {
    *out = space->origin;
    return walk(space, out, false);
}

bool space_next(const param_space *space, gt_candidate *candidate) {
    return walk(space, candidate, true);
}

gt_status space_walk_status(const param_space *space, const gt_candidate *last, gt_error *error) {
    if (last->variant) return GT_OK;
    return GT_FAIL(
        error, GT_INVALID,
        "the constraint of variant %s refused %d combinations in a row; have it test each rule as "
        "soon as it has read that rule's parameters, or pin some parameters",
        space->origin.variant->name, LONGEST_WALK);
}

bool gt_candidate_first(const gt_variant *variant, gt_candidate *out) {
    return space_first(&(param_space){.origin.variant = variant}, out);
}

bool gt_candidate_next(gt_candidate *candidate) {
    return space_next(&(param_space){.origin.variant = candidate->variant}, candidate);
}
