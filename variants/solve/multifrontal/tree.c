#include "variants/solve/multifrontal/tree.h"

#include "variants/solve/multifrontal/assignment.h"
#include "variants/solve/multifrontal/supernodes.h"

#include <stdlib.h>

typedef struct builder {
    const scaled_matrix *a;
    front_tree *tree;
    graph graph;
    int32_t *column_of_row;
    int32_t *unknown_of; /* for each of A's columns */
    int32_t *front_of;   /* for each unknown */
    int32_t *seen_by;    /* one more than the last front that had it in its border */
    int32_t *place;      /* in the front at hand */
} builder;

static int ascending(const void *left, const void *right) {
    return *(const int32_t *)left - *(const int32_t *)right;
}

static void link_fronts(const builder *b) {
    const front_tree *t = b->tree;
    for (int32_t f = 0; f < t->count; f++) t->fronts[f].first_child = -1;
    for (int32_t f = 0; f < t->count; f++) {
        front_shape *own = &t->fronts[f];
        for (int32_t u = own->first; u < own->first + own->own; u++) b->front_of[u] = f;
        if (own->parent < 0) continue;
        front_shape *parent = &t->fronts[own->parent];
        own->next_sibling = parent->first_child;
        parent->first_child = f;
        if (parent->height <= own->height) parent->height = own->height + 1;
    }
}

/* Sorts A's entries by the front of whichever of their row and column is eliminated first. With
 * `into` NULL it only counts. */
static void deal_entries(const builder *b, front_entry *into) {
    for (int32_t row = 0; row < b->a->n; row++) {
        for (int32_t i = b->a->starts[row]; i < b->a->starts[row + 1]; i++) {
            const front_entry entry = {i, b->unknown_of[b->column_of_row[row]],
                                       b->unknown_of[b->a->columns[i]]};
            const int32_t earlier = entry.row < entry.column ? entry.row : entry.column,
                          at = b->tree->fronts[b->front_of[earlier]].end_entry++;
            if (into) into[at] = entry;
        }
    }
}

static void add_to_border(const builder *b, int32_t f, int32_t unknown, int32_t *count) {
    const front_shape *own = &b->tree->fronts[f];
    if (unknown < own->first + own->own || b->seen_by[unknown] == f + 1) return;
    b->seen_by[unknown] = f + 1;
    own->border[(*count)++] = unknown;
}

/* Finds the border, and turns the unknowns of its entries and its children into places. */
static void lay_out_front(const builder *b, int32_t f) {
    const front_tree *t = b->tree;
    const front_shape *own = &t->fronts[f];
    front_entry *first = t->entries + own->first_entry, *end = t->entries + own->end_entry;
    int32_t count = 0;
    for (const front_entry *e = first; e < end; e++)
        add_to_border(b, f, e->row > e->column ? e->row : e->column, &count);
    for (int32_t c = own->first_child; c >= 0; c = t->fronts[c].next_sibling)
        for (int32_t i = 0; i < t->fronts[c].border_count; i++)
            add_to_border(b, f, t->fronts[c].border[i], &count);
    qsort(own->border, (size_t)count, sizeof *own->border, ascending);

    for (int32_t i = 0; i < own->own; i++) b->place[own->first + i] = i;
    for (int32_t i = 0; i < count; i++) b->place[own->border[i]] = own->own + i;
    for (front_entry *e = first; e < end; e++)
        *e = (front_entry){e->source, b->place[e->row], b->place[e->column]};
    for (int32_t c = own->first_child; c >= 0; c = t->fronts[c].next_sibling)
        for (int32_t i = 0; i < t->fronts[c].border_count; i++)
            t->fronts[c].in_parent[i] = b->place[t->fronts[c].border[i]];
}

/* `starts` has room for a count at each height, and is zero. */
static void sort_by_height(const front_tree *t, int32_t *starts) {
    for (int32_t f = 0; f < t->count; f++) starts[t->fronts[f].height + 1]++;
    for (int32_t height = 0; height < t->count; height++) starts[height + 1] += starts[height];
    for (int32_t f = 0; f < t->count; f++) t->by_height[starts[t->fronts[f].height]++] = f;
}

static gt_status lay_out(const builder *b, blocks *scratch, gt_error *error) {
    front_tree *t = b->tree;
    int64_t borders = 0;
    for (int32_t f = 0; f < t->count; f++) borders += t->fronts[f].border_count;
    int32_t *next = TAKE(&t->memory, 2 * borders, int32_t),
            *starts = TAKE(scratch, t->count + 1, int32_t);
    t->row_of = TAKE(&t->memory, t->n, int32_t);
    t->entries = TAKE(&t->memory, b->a->starts[t->n], front_entry);
    t->by_height = TAKE(&t->memory, t->count, int32_t);
    GT_TRY(blocks_status(scratch, error));
    GT_TRY(blocks_status(&t->memory, error));
    for (int32_t u = 0; u < t->n; u++) b->unknown_of[t->column_of[u]] = u;
    for (int32_t row = 0; row < t->n; row++) t->row_of[b->unknown_of[b->column_of_row[row]]] = row;
    link_fronts(b);
    deal_entries(b, NULL);
    for (int32_t f = 0, entries = 0; f < t->count; f++) {
        front_shape *own = &t->fronts[f];
        own->first_entry = entries;
        entries += own->end_entry;
        own->end_entry = own->first_entry;
        own->border = next;
        own->in_parent = next + own->border_count;
        next += 2 * (int64_t)own->border_count;
    }
    deal_entries(b, t->entries);
    for (int32_t f = 0; f < t->count; f++) lay_out_front(b, f);
    sort_by_height(t, starts);
    return GT_OK;
}

static gt_status build(builder *b, const tree_settings *settings, blocks *scratch,
                       gt_error *error) {
    const int32_t n = b->tree->n = b->a->n;
    int32_t *order = NULL, **arrays[] = {&order,       &b->column_of_row, &b->unknown_of,
                                         &b->front_of, &b->seen_by,       &b->place};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        *arrays[i] = TAKE(scratch, n, int32_t);
    GT_TRY(blocks_status(scratch, error));
    for (int32_t row = 0; row < n; row++) b->column_of_row[row] = row;
    if (settings->assigns_columns) GT_TRY(assign_columns(b->a, b->column_of_row, error));
    GT_TRY(graph_make(b->a, b->column_of_row, scratch, &b->graph, error));
    GT_TRY(graph_order(&b->graph, settings->ordering, order, scratch, error));
    GT_TRY(supernodes_find(&b->graph, order, settings, scratch, b->tree, error));
    return lay_out(b, scratch, error);
}

gt_status tree_make(const scaled_matrix *a, const tree_settings *settings, front_tree *out,
                    gt_error *error) {
    blocks scratch = {0};
    const gt_status status = build(&(builder){.a = a, .tree = out}, settings, &scratch, error);
    blocks_clear(&scratch);
    return status;
}
