#include "variants/solve/multifrontal/supernodes.h"

/* In one triangle. With both in FP64, on the host and on the device, that is about 16 GB. */
static const double MOST_ENTRIES = 4e8;

/* Beside the settings' zeros, a front may have this share of them. */
static const double ZERO_SHARE = 0.05;

/* A column of the factor, and the front of which it is the last so far. */
typedef struct node {
    int32_t parent, first_child, next_sibling; /* in the elimination tree */
    int32_t border;                            /* its entries below the diagonal */
    int32_t own, below;                        /* the columns in its front, and in its subtree */
    double zeros;
    bool is_merged; /* into its parent's front */
    int32_t front;
} node;

static double entries_of(double own, double border) { return own * (own + 1) / 2 + own * border; }

static gt_status too_large(gt_error *error) {
    return GT_FAIL(error, GT_DECLINED, "its factor would have over %.0g entries", MOST_ENTRIES);
}

/* Row i of the factor has an entry in each column on the way up the tree, from those that row i of
 * the matrix has, to i. A column with no parent yet gets i. */
static gt_status count_entries(const graph *g, const int32_t *order, const int32_t *places,
                               int32_t *seen_by, node *nodes, gt_error *error) {
    int64_t total = 0;
    for (int32_t i = 0; i < g->n; i++) {
        nodes[i] = (node){.parent = -1, .first_child = -1, .own = 1, .below = 1};
        seen_by[i] = i;
        for (int32_t edge = g->starts[order[i]]; edge < g->starts[order[i] + 1]; edge++) {
            for (int32_t j = places[g->neighbours[edge]]; j < i && seen_by[j] != i;
                 j = nodes[j].parent, total++) {
                seen_by[j] = i;
                nodes[j].border++;
                if (nodes[j].parent >= 0) continue;
                nodes[j].parent = i;
                nodes[j].next_sibling = nodes[i].first_child;
                nodes[i].first_child = j;
            }
        }
        if ((double)total > MOST_ENTRIES) return too_large(error);
    }
    return GT_OK;
}

static void merge_if_cheap(node *parent, node *child, double allowed) {
    const double added = (double)child->own * (parent->own + parent->border - child->border),
                 zeros = parent->zeros + child->zeros + added;
    if (added > 0 &&
        zeros > allowed + ZERO_SHARE * entries_of(parent->own + child->own, parent->border))
        return;
    child->is_merged = true;
    parent->own += child->own;
    parent->zeros = zeros;
}

/* The child with the widest border adds the fewest zeros, so it goes first. */
static void merge_children(node *nodes, node *parent, int32_t n, const tree_settings *settings) {
    node *widest = NULL;
    for (int32_t c = parent->first_child; c >= 0; c = nodes[c].next_sibling) {
        parent->below += nodes[c].below;
        if (!widest || nodes[c].border > widest->border) widest = &nodes[c];
    }
    const double allowed =
        settings->zeros_per_front + settings->zeros_per_level * parent->below / n;
    if (widest) merge_if_cheap(parent, widest, allowed);
    for (int32_t c = parent->first_child; c >= 0; c = nodes[c].next_sibling)
        if (&nodes[c] != widest) merge_if_cheap(parent, &nodes[c], allowed);
}

static gt_status number_fronts(node *nodes, const int32_t *order, front_tree *out,
                               gt_error *error) {
    double entries = 0;
    for (int32_t i = 0; i < out->n; i++)
        if (!nodes[i].is_merged) nodes[i].front = out->count++;
    out->fronts = TAKE(&out->memory, out->count, front_shape);
    out->column_of = TAKE(&out->memory, out->n, int32_t);
    GT_TRY(blocks_status(&out->memory, error));
    /* From the last column back, so that each front fills from its end. */
    for (int32_t i = out->n - 1, end = out->n; i >= 0; i--) {
        node *own = &nodes[i];
        const int32_t above = own->parent < 0 ? -1 : nodes[own->parent].front;
        if (own->is_merged) {
            own->front = above;
        } else {
            out->fronts[own->front] = (front_shape){
                .first = end, .own = own->own, .border_count = own->border, .parent = above};
            end -= own->own;
            entries += entries_of(own->own, own->border);
        }
        out->column_of[--out->fronts[own->front].first] = order[i];
    }
    return entries > MOST_ENTRIES ? too_large(error) : GT_OK;
}

gt_status supernodes_find(const graph *g, const int32_t *order, const tree_settings *settings,
                          blocks *scratch, front_tree *out, gt_error *error) {
    node *nodes = TAKE(scratch, g->n, node);
    int32_t *places = TAKE(scratch, g->n, int32_t), *seen_by = TAKE(scratch, g->n, int32_t);
    GT_TRY(blocks_status(scratch, error));
    for (int32_t i = 0; i < g->n; i++) places[order[i]] = i;
    GT_TRY(count_entries(g, order, places, seen_by, nodes, error));
    for (int32_t i = 0; i < g->n; i++) merge_children(nodes, &nodes[i], g->n, settings);
    return number_fronts(nodes, order, out, error);
}
