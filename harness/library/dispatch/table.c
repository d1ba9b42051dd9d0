#include "harness/library/dispatch/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Zero against one, as in "symmetric", is worth many doublings of size. */
static const float ZERO = -20;

/* Another generator only breaks ties: it is the features that matter. */
static const float OTHER_SOURCE = 1e-3F;

/* An axis that only shapes generated inputs breaks the ties that remain, where the features that
 * stand for it are not known. */
static const float OTHER_SHAPE = 0x1p-16F;

/* The regret that one unit of distance is taken to add, when the choices of several entries are
 * merged. */
static const double REGRET_BY_DISTANCE = 0.25;

static float logarithm(double value) {
    return value == 0 ? ZERO : (float)log(fmin(fmax(fabs(value), 1e-37), 1e37));
}

/* harness/outputs/table/header.h.in has the same rules, for programs that do not link the library.
 */
static float coordinate(const gt_axis *axis, axis_value value) {
    if (axis->match == GT_MATCH_NEVER)
        return OTHER_SHAPE *
               (isnan(value.number) ? (float)(value.choice + 1) : logarithm(value.number));
    if (axis->type == GT_AXIS_CHOICE) return 0;
    if (axis->type == GT_AXIS_FILE) return OTHER_SOURCE * (float)(value.choice + 1);
    /* With no limit on the error, anything serves. */
    if (isnan(value.number)) return axis->match == GT_MATCH_ACCURACY ? logarithm(axis->max) : ZERO;
    return logarithm(value.number);
}

/* An earlier axis has a higher bit, so the least mask keeps `data` before it keeps `cache`. */
typedef unsigned __int128 axis_mask;
static axis_mask bit_of(int axis) { return (axis_mask)1 << (127 - axis); }

static const axis_mask CANNOT_SERVE = ~(axis_mask)0;

/* A mask of the preferred choices in which the family differs; CANNOT_SERVE if another does. */
static axis_mask differences(const family *f, const axis_value *values) {
    axis_mask mask = 0;
    for (int i = 0; i < f->axis_count; i++) {
        const gt_axis *axis = f->axes[i];
        if (f->choices[i] == values[i].choice || axis->type != GT_AXIS_CHOICE ||
            axis->match == GT_MATCH_NEVER)
            continue;
        if (axis->match != GT_MATCH_PREFERRED) return CANNOT_SERVE;
        mask |= bit_of(i);
    }
    return mask;
}

/* Right-hand sides that are solved at once share a prepare, just as runs do. */
static void count_in_reuse(const family *f, const axis_value *values, double right_sides,
                           float *at) {
    for (int i = 0; i < f->axis_count; i++)
        if (strcmp(f->axes[i]->name, "reuse") == 0)
            at[i] = logarithm(values[i].number * right_sides);
}

static void locate(const family *f, const axis_value *values, const gt_metrics *features,
                   float *at) {
    for (int i = 0; i < f->axis_count; i++) at[i] = coordinate(f->axes[i], values[i]);
    for (int i = 0; i < f->features.count; i++) {
        const char *name = f->features.items[i].name;
        const double value = features ? gt_metrics_get(features, name) : NAN;
        at[f->axis_count + i] = isnan(value) ? NAN : logarithm(value);
        if (value > 1 && strcmp(name, "right_sides") == 0) count_in_reuse(f, values, value, at);
    }
}

static family *found_family(const gt_case *model, const axis_value *values) {
    family *f = calloc(1, sizeof *f);
    if (!f) return NULL;
    f->op = gt_case_op(model);
    for (const gt_axis *axis = NULL; (axis = gt_case_axis(model, f->axis_count)); f->axis_count++) {
        f->axes[f->axis_count] = axis;
        f->choices[f->axis_count] = values[f->axis_count].choice;
        f->index.rules[f->axis_count] = axis->match;
    }
    f->index.dimensions = f->axis_count;
    return f;
}

/* Gives the family a dimension for each feature that it lacks. Its entries so far are zero there.
 */
static void learn_features(family *f, const gt_metrics *features) {
    for (int i = 0; i < features->count; i++)
        gt_metrics_set(&f->features, features->items[i].name, 0);
    for (; f->index.dimensions < f->axis_count + f->features.count; f->index.dimensions++)
        for (size_t i = 0; i < f->index.count; i++)
            f->index.points[i].at[f->index.dimensions] = ZERO;
}

/* Not every case has every feature, so an operation's are those of any of its entries. */
static void share_features(gt_table *table, family *added_to) {
    for (family *f = table->families; f; f = f->next) {
        if (f->op != added_to->op || f == added_to) continue;
        learn_features(added_to, &f->features);
        learn_features(f, &added_to->features);
    }
}

gt_status table_add(gt_table *table, const gt_case *model, const axis_value *values,
                    const gt_metrics *features, entry *added, gt_error *error) {
    added->next = table->entries;
    table->entries = added;
    family **link = &table->families;
    while (*link && !((*link)->op == gt_case_op(model) && differences(*link, values) == 0))
        link = &(*link)->next;
    if (!*link) *link = found_family(model, values);
    point_index *index = *link ? &(*link)->index : NULL;
    if (!index) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    const int known = index->count ? (*link)->features.count : -1;
    learn_features(*link, features);
    if ((*link)->features.count != known) share_features(table, *link);
    if ((index->count & (index->count - 1)) == 0) { /* the capacity is the next power of two */
        point *grown =
            reallocarray(index->points, index->count ? 2 * index->count : 1, sizeof *grown);
        if (!grown) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
        index->points = grown;
    }
    point *p = &index->points[index->count++];
    *p = (point){.order = table->count++, .owner = added};
    locate(*link, values, features, p->at);
    for (int d = 0; d < index->dimensions; d++) p->at[d] = isnan(p->at[d]) ? ZERO : p->at[d];
    return GT_OK;
}

void table_finish(gt_table *table) {
    for (family *f = table->families; f; f = f->next) index_build(&f->index);
}

void gt_table_free(gt_table *table) {
    if (!table) return;
    for (entry *e = table->entries, *next = NULL; e; e = next) {
        next = e->next;
        free(e->key);
        free(e);
    }
    for (family *f = table->families, *next = NULL; f; f = next) {
        next = f->next;
        free(f->index.points);
        free(f);
    }
    free(table->device);
    free(table);
}

const char *gt_table_device(const gt_table *table) { return table->device ? table->device : ""; }

const char *gt_table_notice(const gt_table *table) { return table->notice.message; }

const char *gt_table_absentee(const gt_table *table) { return table->absentee.message; }

static const char *name_beyond(const family *f, const float *query) {
    for (int d = 0; d < f->index.dimensions; d++) {
        const gt_axis *axis = d < f->axis_count ? f->axes[d] : NULL;
        if (axis && (axis->type == GT_AXIS_FILE || axis->match == GT_MATCH_ACCURACY ||
                     axis->match == GT_MATCH_NEVER))
            continue;
        if (query[d] < f->index.low[d] - 1e-5F || query[d] > f->index.high[d] + 1e-5F)
            return axis ? axis->name : f->features.items[d - f->axis_count].name;
    }
    return NULL;
}

static bool is_listed(const gt_pick *picks, int count, const gt_candidate *candidate) {
    for (int i = 0; i < count; i++)
        if (gt_candidate_equals(&picks[i].candidate, candidate)) return true;
    return false;
}

/* Which neighbour's next choice is best, or -1. A case that was itself measured trusts its own list
 * first. */
static int next_neighbour(const neighbours *near, const int *taken) {
    int best = -1;
    double least = INFINITY;
    for (int i = 0; i < near->count; i++) {
        const entry *e = near->points[i]->owner;
        if (taken[i] == e->count) continue;
        if (near->distances[i] == 0) return i;
        const double cost = REGRET_BY_DISTANCE * near->distances[i] + e->choices[taken[i]].regret;
        if (cost < least) least = cost, best = i;
    }
    return best;
}

/* The entries nearest to a case in one family. */
typedef struct finding {
    axis_mask differences;
    neighbours near;
    const char *beyond;
} finding;

static void search_family(const family *f, const axis_value *values, const gt_metrics *features,
                          finding *out) {
    float query[MOST_DIMENSIONS] = {0};
    locate(f, values, features, query);
    bool has_features = f->features.count > 0;
    for (int d = f->axis_count; d < f->index.dimensions; d++) has_features &= !isnan(query[d]);
    for (int d = 0; d < f->axis_count && has_features; d++)
        if (f->axes[d]->match == GT_MATCH_NEVER) query[d] = NAN;
    index_search(&f->index, query, &out->near);
    out->beyond = name_beyond(f, query);
}

/* Of the families that have an entry accurate enough, the one that differs least from the case. */
static finding find_nearest(const gt_table *table, const gt_case *spec, const gt_metrics *features,
                            int wanted) {
    axis_value values[MOST_DIMENSIONS] = {0};
    const gt_axis *axis = NULL;
    for (int i = 0; (axis = gt_case_axis(spec, i)); i++) {
        values[i] = case_value_at(spec, i);
        /* An axis that does not apply to the case lies at its preset, as it does in an entry. */
        if (axis->match == GT_MATCH_NEVER && axis->preset && !gt_case_text(spec, axis->name))
            values[i] = axis_value_of(axis, axis->preset);
    }
    const gt_op *op = gt_case_op(spec);
    finding best = {.differences = CANNOT_SERVE};
    for (const family *f = table->families; f && best.differences; f = f->next) {
        const axis_mask mask = f->op == op ? differences(f, values) : CANNOT_SERVE;
        if (mask == CANNOT_SERVE || mask > best.differences) continue;
        finding next = {.differences = mask, .near.wanted = wanted};
        search_family(f, values, features, &next);
        if (next.near.count && (mask < best.differences ||
                                point_is_nearer(next.near.points[0], next.near.distances[0],
                                                best.near.points[0], best.near.distances[0])))
            best = next;
    }
    return best;
}

bool table_relaxes(const gt_table *table, const gt_case *spec, const gt_metrics *features,
                   int axis) {
    const finding found = find_nearest(table, spec, features, 1);
    return found.near.count && (found.differences & bit_of(axis));
}

int gt_table_lookup(const gt_table *table, const gt_case *spec, const gt_metrics *features,
                    gt_pick *picks, int most) {
    const finding found = find_nearest(table, spec, features, most == 1 ? 1 : MOST_NEIGHBOURS);
    const neighbours near = found.near;
    int count = 0, taken[MOST_NEIGHBOURS] = {0};
    for (int i = 0; count < most && (i = next_neighbour(&near, taken)) >= 0;) {
        const entry *e = near.points[i]->owner;
        const choice *c = &e->choices[taken[i]++];
        if (is_listed(picks, count, &c->candidate)) continue;
        picks[count++] = (gt_pick){.candidate = c->candidate,
                                   .entry = e->key,
                                   .score_s = c->score_s,
                                   .distance = near.distances[i],
                                   .beyond = found.beyond};
    }
    return count;
}
