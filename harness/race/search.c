#include "harness/race/search.h"

#include "harness/util/alloc.h"

#include <gputune/random.h>
#include <math.h>
#include <stdlib.h>

enum { SPREAD = 32, DRAWS_FOR_ONE = 200 };

/* A proposal being put together. */
typedef struct batch {
    search *of;
    gt_candidate *items;
    size_t count;
} batch;

bool search_covers(const search *s, const gt_candidate *candidate) {
    for (size_t i = 0; i < s->space_count; i++)
        if (space_holds(&s->spaces[i], candidate)) return true;
    return false;
}

static visit *find(const search *s, const gt_candidate *candidate) {
    for (size_t i = 0; i < s->count; i++)
        if (gt_candidate_equals(&s->visits[i].candidate, candidate)) return &s->visits[i];
    return NULL;
}

bool search_has_seen(const search *s, const gt_candidate *candidate) { return find(s, candidate); }

void search_note(search *s, const gt_candidate *candidate, double score_s) {
    if (!search_covers(s, candidate)) return;
    visit *seen = find(s, candidate);
    if (!seen) (seen = PUSH(s->visits, s->count))->candidate = *candidate;
    seen->score_s = isnan(score_s) ? INFINITY : score_s;
}

static bool has_room(const batch *b) {
    return b->count < MOST_PROPOSED && b->of->count < b->of->quota;
}

static void offer(batch *b, const gt_candidate *candidate) {
    if (!has_room(b) || find(b->of, candidate) || !search_covers(b->of, candidate)) return;
    search_note(b->of, candidate, INFINITY);
    b->items[b->count++] = *candidate;
}

static int draw_below(search *s, size_t limit) {
    return (int)(gt_random_bits(s->seed, s->draws++) % limit);
}

/* One of the spaces, with a random origin. */
static param_space draw(search *s) {
    param_space space = s->spaces[draw_below(s, s->space_count)];
    for (int i = 0, count = variant_param_count(space.origin.variant); i < count; i++)
        if (!(space.pinned & param_bit(i)))
            space.origin.choice[i] = draw_below(s, (size_t)space_values(space.origin.variant, i));
    return space;
}

static void offer_at_random(batch *b) {
    search *s = b->of;
    for (int i = 0; i < DRAWS_FOR_ONE * MOST_PROPOSED && has_room(b); i++) {
        const param_space drawn = draw(s);
        offer(b, &drawn.origin);
    }
    /* Under a tight constraint chance finds too few. So it walks from each draw to the first that
     * is allowed, and in the end takes whichever are left. */
    for (int i = 0; i < 4 * MOST_PROPOSED && has_room(b); i++) {
        const param_space drawn = draw(s);
        gt_candidate allowed;
        if (!space_first(&drawn, &allowed)) break;
        offer(b, &allowed);
    }
    for (const param_space *space = s->spaces; space < s->spaces + s->space_count && b->count == 0;
         space++) {
        gt_candidate next;
        for (bool more = space_first(space, &next); more && has_room(b);
             more = space_next(space, &next))
            offer(b, &next);
    }
}

static bool move(gt_candidate *candidate, int param, int step) {
    candidate->choice[param] += step;
    return candidate->choice[param] >= 0 &&
           candidate->choice[param] < space_values(candidate->variant, param);
}

/* Steps of 1, 2, 4 and so on, both ways. */
static void offer_along(batch *b, const gt_candidate *from, int param) {
    for (int step = 1; step < space_values(from->variant, param); step *= 2) {
        for (int sign = -1; sign <= 1; sign += 2) {
            gt_candidate moved = *from;
            if (move(&moved, param, sign * step)) offer(b, &moved);
        }
    }
}

/* Parameters often trade against each other, as a block's width and height do. */
static void offer_diagonals(batch *b, const gt_candidate *from) {
    for (int first = 0, count = variant_param_count(from->variant); first < count; first++) {
        for (int second = first + 1; second < count && has_room(b); second++) {
            for (int corner = 0; corner < 4; corner++) {
                gt_candidate moved = *from;
                if (move(&moved, first, corner % 2 ? 1 : -1) &&
                    move(&moved, second, corner / 2 ? 1 : -1))
                    offer(b, &moved);
            }
        }
    }
}

/* The index of the fastest that still has neighbours to try, or `count`. */
static size_t best_unexplored(const search *s) {
    size_t best = s->count;
    for (size_t i = 0; i < s->count; i++)
        if (!s->visits[i].is_explored &&
            s->visits[i].score_s < (best == s->count ? INFINITY : s->visits[best].score_s))
            best = i;
    return best;
}

static void offer_neighbours(batch *b) {
    search *s = b->of;
    for (size_t best = 0; b->count == 0 && has_room(b) && (best = best_unexplored(s)) < s->count;) {
        const gt_candidate from = s->visits[best].candidate;
        for (int i = 0, count = variant_param_count(from.variant); i < count && b->count == 0;
             i++, s->param = (s->param + 1) % count)
            offer_along(b, &from, s->param);
        if (b->count == 0) offer_diagonals(b, &from);
        s->visits[best].is_explored = b->count == 0;
    }
}

size_t search_propose(search *s, gt_candidate out[MOST_PROPOSED]) {
    batch b = {s, out, 0};
    if (s->count >= SPREAD || 4 * s->count >= s->quota) offer_neighbours(&b);
    if (b.count == 0 && has_room(&b)) offer_at_random(&b);
    return b.count;
}

void search_clear(search *s) {
    free(s->spaces);
    free(s->visits);
    *s = (search){0};
}
