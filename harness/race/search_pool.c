#include "harness/race/search_pool.h"

#include <gputune/random.h>
#include <limits.h>

/* How many the pool gets by one change to a leader, by a few changes, and from anywhere. */
enum { LEADERS = 12, NEIGHBOURS = 600, RELATIVES = 400, STRANGERS = 400 };

/* It stops after this many tries for each that it wants. A space is sparse if they find few. */
enum { TRIES_FOR_ONE = 16, FEW = 32 };

/* A sparse space is listed whole if it is this small, and is otherwise sampled by walks. */
enum { MOST_LISTED = 16384, MOST_WALKS = 512, MOST_REPEATS = 8 };

size_t search_draw(search *s, size_t limit) {
    return limit > 1 ? gt_random_bits(s->seed, s->draws++) % limit : 0;
}

static int draw_value(search *s, const gt_variant *variant, int param) {
    return (int)search_draw(s, (size_t)space_values(variant, param));
}

/* One of the spaces, with a random origin. */
static param_space draw_space(search *s) {
    param_space space = s->spaces[search_draw(s, s->space_count)];
    for (int i = 0, count = variant_param_count(space.origin.variant); i < count; i++)
        if (!(space.pinned & param_bit(i)))
            space.origin.choice[i] = draw_value(s, space.origin.variant, i);
    return space;
}

/* False if it is not allowed. */
static bool offer(const search *s, const gt_candidate *candidate, candidate_set *pool) {
    if (!search_covers(s, candidate)) return false;
    if (!search_has_seen(s, candidate)) candidate_set_add(pool, candidate);
    return true;
}

/* Of a parameter with many values it takes the nearest, and then ever longer steps. */
static void offer_neighbours(const search *s, const gt_candidate *from, int reach,
                             candidate_set *pool) {
    for (int i = 0, count = variant_param_count(from->variant); i < count; i++) {
        const int values = space_values(from->variant, i);
        gt_candidate moved = *from;
        for (int step = 1; step < values && step <= reach; step += step < 16 ? 1 : step / 2) {
            for (int sign = -1; sign <= 1; sign += 2) {
                moved.choice[i] = from->choice[i] + sign * step;
                if (moved.choice[i] >= 0 && moved.choice[i] < values) offer(s, &moved, pool);
            }
        }
    }
}

void pool_add_adjacent(const search *s, const gt_candidate *best, candidate_set *pool) {
    offer_neighbours(s, best, 1, pool);
}

/* Changes a few parameters. Values that come together from an allowed candidate are likelier to
 * pass a constraint that ties them, so half of the time they come from one that was seen. */
static gt_candidate draw_relative(search *s, const gt_candidate *from) {
    const gt_candidate *donor = search_draw(s, 2) ? &s->seen.items[search_draw(s, s->count)] : NULL;
    const size_t count = (size_t)variant_param_count(from->variant);
    gt_candidate moved = *from;
    for (size_t changes = 2 + search_draw(s, 3); changes > 0 && count > 0; changes--) {
        const int i = (int)search_draw(s, count);
        moved.choice[i] = donor ? donor->choice[i] : draw_value(s, from->variant, i);
    }
    return moved;
}

void pool_add_near(search *s, const gt_candidate *best, size_t count, candidate_set *pool) {
    const size_t leaders = count < LEADERS ? count : LEADERS;
    for (size_t i = 0; i < leaders && pool->count < NEIGHBOURS; i++)
        offer_neighbours(s, &best[i], INT_MAX, pool);
    const size_t enough = pool->count + RELATIVES;
    for (int i = 0; i < TRIES_FOR_ONE * RELATIVES && pool->count < enough; i++) {
        const size_t leader = search_draw(s, 1 + search_draw(s, leaders));
        const gt_candidate relative = draw_relative(s, &best[leader]);
        offer(s, &relative, pool);
    }
}

/* A walk past many refusals can take a second, so this is done once. A long run of refusals sends
 * many walks to the same candidate, and so repeats end it. */
static void list_allowed(search *s) {
    gt_candidate next;
    s->has_listed = true;
    for (const param_space *space = s->spaces; space < s->spaces + s->space_count; space++)
        for (bool more = s->listed.count <= MOST_LISTED && space_first(space, &next);
             more && s->listed.count <= MOST_LISTED; more = space_next(space, &next))
            candidate_set_add(&s->listed, &next);
    if (s->listed.count <= MOST_LISTED) return;
    candidate_set_clear(&s->listed);
    for (int i = 0, repeats = 0; i < MOST_WALKS && repeats < MOST_REPEATS; i++) {
        const param_space drawn = draw_space(s);
        repeats += !space_first(&drawn, &next) || !candidate_set_add(&s->listed, &next);
    }
}

/* False if the space ends before the pool has enough. */
static bool offer_in_order(const search *s, const param_space *space, size_t needed,
                           candidate_set *pool) {
    gt_candidate next;
    for (bool more = space_first(space, &next); more; more = space_next(space, &next))
        if (offer(s, &next, pool) && pool->count >= needed) return true;
    return false;
}

void pool_add_anywhere(search *s, size_t needed, candidate_set *pool) {
    const size_t had = pool->count;
    for (int i = 0, allowed = 0; i < TRIES_FOR_ONE * STRANGERS && allowed < STRANGERS; i++) {
        const param_space drawn = draw_space(s);
        allowed += offer(s, &drawn.origin, pool);
    }
    if (pool->count < had + FEW && !s->has_listed) list_allowed(s);
    for (int i = 0; i < STRANGERS && s->listed.count; i++)
        offer(s, &s->listed.items[search_draw(s, s->listed.count)], pool);

    /* Chance misses the last few that are left. */
    for (size_t i = 0; i < s->listed.count && pool->count < needed; i++)
        offer(s, &s->listed.items[i], pool);
    if (pool->count >= needed) return;
    const param_space drawn = draw_space(s);
    bool is_enough = offer_in_order(s, &drawn, needed, pool);
    for (size_t i = 0; i < s->space_count && !is_enough; i++)
        is_enough = offer_in_order(s, &s->spaces[i], needed, pool);
}
