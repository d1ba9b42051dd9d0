#include "harness/library/dispatch/index.h"

#include <math.h>
#include <stdlib.h>

/* What a smaller entry costs on an axis that rounds up. With it, 17 is nearer to 24 than to 16, and
 * 20 is still nearer to 16 than to 64. */
static const double BELOW = 0.5;

/* Such an axis is the side of a matrix. It sets the tile, and the work grows as up to its cube, so
 * it counts for more than a batch does. */
static const double SIDE_WEIGHT = 3;

/* A range of the array, and a lower bound on the distance to its points. */
typedef struct branch {
    point *first;
    size_t count;
    double bound;
} branch;

enum { DEEPEST = 65 }; /* each level halves the points, and leaves one branch waiting */

static int by_coordinate(const void *left, const void *right, void *dimension) {
    const float a = ((const point *)left)->at[*(int *)dimension],
                b = ((const point *)right)->at[*(int *)dimension];
    return (a > b) - (a < b);
}

/* Gives the extent of the points in each dimension, and returns the widest. */
static int measure(branch part, int dimensions, float *low, float *high) {
    int widest = 0;
    for (int d = 0; d < dimensions; d++) {
        low[d] = high[d] = part.first->at[d];
        for (const point *p = part.first; p < part.first + part.count; p++) {
            low[d] = fminf(low[d], p->at[d]);
            high[d] = fmaxf(high[d], p->at[d]);
        }
        if (high[d] - low[d] > high[widest] - low[widest]) widest = d;
    }
    return widest;
}

static branch half_of(branch whole, bool upper, double bound) {
    const size_t middle = whole.count / 2;
    return upper ? (branch){whole.first + middle + 1, whole.count - middle - 1, bound}
                 : (branch){whole.first, middle, bound};
}

void index_build(point_index *index) {
    branch waiting[DEEPEST] = {{index->points, index->count, 0}};
    measure(waiting[0], index->dimensions, index->low, index->high);
    for (int depth = 1; depth > 0;) {
        const branch part = waiting[--depth];
        float low[MOST_DIMENSIONS], high[MOST_DIMENSIONS];
        if (part.count < 2) continue;
        int split = measure(part, index->dimensions, low, high);
        qsort_r(part.first, part.count, sizeof *part.first, by_coordinate, &split);
        part.first[part.count / 2].split = split;
        waiting[depth++] = half_of(part, false, 0);
        waiting[depth++] = half_of(part, true, 0);
    }
}

static double gap(gt_match rule, double have, double wanted) {
    const bool rounds_up = rule == GT_MATCH_ROUND_UP;
    const double weight = rounds_up ? SIDE_WEIGHT : 1;
    if (have < wanted) return weight * (wanted - have + (rounds_up ? BELOW : 0));
    if (have > wanted) return rule == GT_MATCH_ACCURACY ? INFINITY : weight * (have - wanted);
    return 0;
}

static double worst_kept(const neighbours *found) {
    return found->count < found->wanted ? INFINITY : found->distances[found->count - 1];
}

static bool comes_before(const point *p, double distance, const neighbours *found, int place) {
    return point_is_nearer(p, distance, found->points[place], found->distances[place]);
}

static void offer(neighbours *found, const point *p, double distance) {
    const bool is_full = found->count == found->wanted;
    if (isinf(distance) || (is_full && !comes_before(p, distance, found, found->count - 1))) return;
    int place = is_full ? found->count - 1 : found->count++;
    for (; place > 0 && comes_before(p, distance, found, place - 1); place--) {
        found->points[place] = found->points[place - 1];
        found->distances[place] = found->distances[place - 1];
    }
    found->points[place] = p;
    found->distances[place] = distance;
}

void index_search(const point_index *index, const float *query, neighbours *out) {
    /* Where all the points agree, the distance to them is the same, and is added afterwards. */
    int varying[MOST_DIMENSIONS], varying_count = 0;
    double shared = 0, inside[MOST_DIMENSIONS];
    for (int d = 0; d < index->dimensions; d++) {
        /* So is the distance to the edge of their range, which would otherwise keep any branch from
         * being ruled out. */
        const bool rounds_up = index->rules[d] == GT_MATCH_ROUND_UP;
        inside[d] = query[d] < index->low[d]    ? index->low[d]
                    : query[d] > index->high[d] ? index->high[d]
                                                : query[d];
        if (rounds_up && query[d] > index->high[d]) {
            inside[d] = index->high[d] + 0x1p-10F; /* every point stays below it */
            shared += SIDE_WEIGHT * (query[d] - inside[d]);
        } else {
            shared += gap(index->rules[d], inside[d], query[d]);
        }
        if (index->low[d] < index->high[d] || rounds_up) varying[varying_count++] = d;
    }
    branch waiting[DEEPEST];
    waiting[0] = (branch){index->points, index->count, 0};
    for (int depth = isinf(shared) ? 0 : 1; depth > 0;) {
        const branch part = waiting[--depth];
        if (isinf(part.bound) || part.bound > worst_kept(out)) continue;
        const point *p = &part.first[part.count / 2];
        double distance = 0;
        for (int i = 0; i < varying_count; i++)
            distance += gap(index->rules[varying[i]], p->at[varying[i]], inside[varying[i]]);
        offer(out, p, distance);
        const bool is_above = inside[p->split] > p->at[p->split];
        const double across = gap(index->rules[p->split], p->at[p->split], inside[p->split]);
        waiting[depth] = half_of(part, !is_above, across > part.bound ? across : part.bound);
        depth += waiting[depth].count > 0;
        waiting[depth] = half_of(part, is_above, part.bound);
        depth += waiting[depth].count > 0;
    }
    for (int i = 0; i < out->count; i++) out->distances[i] += shared;
}
