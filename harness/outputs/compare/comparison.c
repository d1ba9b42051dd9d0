#include "harness/outputs/compare/comparison.h"

#include "harness/util/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One snapshot's rows for one case. */
typedef struct rows {
    const reading *items;
    size_t count;
} rows;

static rows rows_for(const snapshot *s, size_t *next, const char *key) {
    rows found = {0};
    for (; *next < s->count && strcmp(s->rows[*next].key, key) == 0; ++*next)
        if (found.count++ == 0) found.items = &s->rows[*next];
    return found;
}

static int by_name(const void *name, const void *row) {
    return strcmp(name, ((const reading *)row)->name);
}

static const reading *named(rows list, const char *name) {
    return list.count ? bsearch(name, list.items, list.count, sizeof(reading), by_name) : NULL;
}

static const reading *winner_of(rows list) {
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].winner) return &list.items[i];
    return NULL;
}

static void add_pair(comparison *c, const reading *old, const reading *new) {
    if (c->gpu_only && (!old || old->on_cpu) && (!new || new->on_cpu)) return;
    const verdict v = verdict_of(old, new, c->threshold);
    *PUSH(c->pairs, c->pair_count) = (pair){old, new, v};
    c->counts[v]++;
}

static bool is_close(const reading *rival, const reading *winner, double threshold) {
    return rival && rival->score.median <= threshold * winner->score.median;
}

static void compare_case(comparison *c, rows old, rows new) {
    const reading *was = winner_of(old), *is = winner_of(new);
    if (was && is && strcmp(was->name, is->name) != 0)
        *PUSH(c->winner_changes, c->winner_change_count) =
            (winner_change){was, is,
                            is_close(named(old, is->name), was, c->threshold) &&
                                is_close(named(new, was->name), is, c->threshold)};
    if (c->winners_only) {
        if (was || is)
            add_pair(c, was ? was : named(old, is->name), is ? is : named(new, was->name));
        return;
    }
    for (size_t i = 0; i < old.count; i++)
        add_pair(c, &old.items[i], named(new, old.items[i].name));
    for (size_t i = 0; i < new.count; i++)
        if (!named(old, new.items[i].name)) add_pair(c, NULL, &new.items[i]);
}

static double change_of(const pair *p) {
    const double change = p->old && p->new ? fabs(log(ratio_of(p->old, p->new).value)) : NAN;
    return isnan(change) ? 0 : change;
}

static int by_importance(const void *left, const void *right) {
    const pair *a = left, *b = right;
    if (a->verdict != b->verdict) return (int)a->verdict - (int)b->verdict;
    if (change_of(a) != change_of(b)) return change_of(a) > change_of(b) ? -1 : 1;
    const reading *first = a->old ? a->old : a->new, *second = b->old ? b->old : b->new;
    const int order = strverscmp(first->key, second->key);
    return order ? order : strverscmp(first->name, second->name);
}

static double mean_ratio(const comparison *c) {
    double sum = 0, count = 0;
    for (const pair *p = c->pairs; p < c->pairs + c->pair_count; p++) {
        if (!p->old || !p->new || !(p->old->score.median > 0 && p->new->score.median > 0)) continue;
        sum += log(p->new->score.median / p->old->score.median);
        count++;
    }
    return count ? exp(sum / count) : NAN;
}

static void compare_facts(comparison *c) {
    const named_values *old = &c->old.facts, *new = &c->new.facts;
    for (size_t i = 0; i < old->count; i++) {
        const named_value *was = &old->items[i], *is = values_named(new, was->name);
        if (!is || strcmp(was->text, is->text) != 0)
            *PUSH(c->differences, c->difference_count) =
                (difference){was->name, was->text, is ? is->text : NULL};
    }
    for (size_t i = 0; i < new->count; i++)
        if (!values_named(old, new->items[i].name))
            *PUSH(c->differences, c->difference_count) =
                (difference){new->items[i].name, NULL, new->items[i].text};
}

void comparison_make(comparison *c) {
    for (size_t i = 0, j = 0; i < c->old.count || j < c->new.count;) {
        const bool takes_old =
            j == c->new.count ||
            (i < c->old.count && strcmp(c->old.rows[i].key, c->new.rows[j].key) < 0);
        const char *key = takes_old ? c->old.rows[i].key : c->new.rows[j].key;
        const rows old = rows_for(&c->old, &i, key);
        compare_case(c, old, rows_for(&c->new, &j, key));
    }
    if (c->pair_count) qsort(c->pairs, c->pair_count, sizeof(pair), by_importance);
    c->mean_ratio = mean_ratio(c);
    compare_facts(c);
}

void comparison_clear(comparison *c) {
    snapshot_clear(&c->old);
    snapshot_clear(&c->new);
    FREE_EACH(c->pairs, c->winner_changes, c->differences);
}
