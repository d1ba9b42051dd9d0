/* Finds the points nearest to a query: a k-d tree, kept in the order of an array. */
#pragma once

#include <gputune/op.h>

enum { MOST_DIMENSIONS = GT_MAX_AXES + GT_MAX_METRICS + 4, MOST_NEIGHBOURS = 4 };

typedef struct point {
    float at[MOST_DIMENSIONS];
    int split;    /* the dimension that divides the points on either side of this one */
    size_t order; /* of points that are equally near, the lower comes first */
    const void *owner;
} point;

typedef struct point_index {
    point *points;
    size_t count;
    int dimensions;
    gt_match rules[MOST_DIMENSIONS];
    float low[MOST_DIMENSIONS], high[MOST_DIMENSIONS]; /* set by index_build */
} point_index;

typedef struct neighbours {
    int wanted, count;
    const point *points[MOST_NEIGHBOURS]; /* the nearest first */
    double distances[MOST_NEIGHBOURS];
} neighbours;

static inline bool point_is_nearer(const point *a, double to_a, const point *b, double to_b) {
    return to_a < to_b || (to_a == to_b && a->order < b->order);
}

/* Reorders the points. */
void index_build(point_index *index);

/* Distance is the sum of differences, by each dimension's rule. It is added up in double, so that
 * the order of the terms decides no tie. A NaN in the query matches anything. `out` says how many
 * are wanted. */
void index_search(const point_index *index, const float *query, neighbours *out);
