/* The analysis of a pattern: the tree of fronts in which its unknowns are eliminated.
 *
 * A front is a dense matrix. It has the rows and columns of its own unknowns, and then its border:
 * the later unknowns that they are coupled to. Eliminating its own leaves a matrix on the border,
 * which is added into its parent. Unknowns are numbered here in the order of elimination. */
#pragma once

#include "variants/solve/multifrontal/ordering.h"

typedef struct tree_settings {
    ordering ordering;
    bool assigns_columns; /* see assignment.h */
    /* Fronts are merged, at the cost of some zeros: this many each, so that none is tiny; and this
     * many more over each level of the tree, so that it has few levels. */
    double zeros_per_front, zeros_per_level;
} tree_settings;

typedef struct front_shape {
    int32_t first, own, border_count;
    int32_t parent, first_child, next_sibling; /* -1 for none. Children come before parents. */
    int32_t height;                            /* 0 for a leaf */
    int32_t *border;                           /* ascending */
    int32_t *in_parent;                        /* where each of those is in the parent's front */
    int32_t first_entry, end_entry;
} front_shape;

/* One of A's entries, and its place in a front. */
typedef struct front_entry {
    int32_t source, row, column;
} front_entry;

typedef struct front_tree {
    blocks memory;
    int32_t n, count;
    int32_t *row_of, *column_of; /* A's, for each unknown */
    front_shape *fronts;
    front_entry *entries;
    int32_t *by_height; /* every front, the lowest first */
} front_tree;

/* `out` starts zeroed, and its memory needs clearing even after a failure. It declines a matrix
 * whose factors would be too large. */
gt_status tree_make(const scaled_matrix *a, const tree_settings *settings, front_tree *out,
                    gt_error *error);
