#include "harness/definitions/cases/between.h"

#include "harness/library/core/text.h"

#include <gputune/random.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TRIES = 2000, FEWEST_EACH = 4 };

/* An operation's entries, as cases. */
typedef struct entry_set {
    gt_case **specs;
    size_t count, drawn;
    bool is_spent;
} entry_set;

typedef struct random_stream {
    uint64_t seed, draws;
} random_stream;

static size_t draw_below(random_stream *d, size_t limit) {
    return gt_random_bits(d->seed, d->draws++) % limit;
}

/* Axes at their defaults stay unset, which keeps labels short. */
static gt_status set_axes(gt_case *spec, json_t *axes, bool has_gpu) {
    const char *name = NULL;
    json_t *value = NULL;
    if (!has_gpu) GT_TRY(gt_case_set_default(spec, "data", "host", NULL));
    json_object_foreach(axes, name, value) {
        char number[NUMBER_SIZE];
        text_from_number(json_number_value(value), number);
        const char *text = json_is_string(value) ? json_string_value(value) : number;
        const gt_axis *axis = NULL;
        GT_TRY(gt_case_find_axis(spec, name, &axis, NULL));
        if (!gt_case_is(spec, name, text) || axis->match == GT_MATCH_ACCURACY)
            GT_TRY(gt_case_set(spec, name, text, NULL));
        if (gt_case_is_file(spec, name)) return GT_DECLINED;
    }
    return GT_OK;
}

static gt_status fill_pool(const gt_op *op, const json_t *entries, bool has_gpu, entry_set *out,
                           gt_error *error) {
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        gt_case *spec = NULL;
        if (strcmp(json_string_value(json_object_get(entry, "op")), op->name) != 0) continue;
        GT_TRY(gt_case_create(op, &spec, error));
        if (set_axes(spec, json_object_get(entry, "axes"), has_gpu) == GT_OK)
            *PUSH(out->specs, out->count) = spec;
        else
            gt_case_free(spec);
    }
    return GT_OK;
}

/* The number of axes that differ, if all of those are sizes; otherwise -1. */
static int sizes_apart(const gt_case *a, const gt_case *b) {
    int apart = 0;
    const gt_axis *axis = NULL;
    for (int i = 0; (axis = gt_case_axis(a, i)); i++) {
        const char *text = gt_case_text(a, axis->name);
        if (text ? gt_case_is(b, axis->name, text) : !gt_case_text(b, axis->name)) continue;
        if (axis->match == GT_MATCH_ACCURACY ||
            !(gt_case_real(a, axis->name) > 0 && gt_case_real(b, axis->name) > 0))
            return -1;
        apart++;
    }
    return apart;
}

/* Each size that differs is drawn between the two, uniformly in its logarithm. */
static gt_status draw_sizes(gt_case *spec, const gt_case *other, random_stream *d) {
    const gt_axis *axis = NULL;
    for (int i = 0; (axis = gt_case_axis(spec, i)); i++) {
        const double from = gt_case_real(spec, axis->name), to = gt_case_real(other, axis->name);
        if (from == to) continue;
        const double size = from * pow(to / from, (gt_random_uniform(d->seed, d->draws++) + 1) / 2);
        GT_TRY(gt_case_set_number(spec, axis->name, axis->type == GT_AXIS_REAL ? size : round(size),
                                  NULL));
    }
    return GT_OK;
}

static bool is_measured(const entry_set *entries, const gt_case *spec) {
    for (size_t i = 0; i < entries->count; i++)
        if (sizes_apart(entries->specs[i], spec) == 0) return true;
    return false;
}

/* A draw that the operation refuses is just another miss. */
static bool draw_case(const entry_set *entries, const group *within, random_stream *d, cases *out) {
    const size_t before = out->count;
    for (int i = 0; i < TRIES && entries->count > 1 && out->count == before; i++) {
        const gt_case *first = entries->specs[draw_below(d, entries->count)],
                      *second = entries->specs[draw_below(d, entries->count)];
        gt_case *spec = NULL;
        if (sizes_apart(first, second) > 0 && gt_case_copy(first, &spec, NULL) == GT_OK &&
            draw_sizes(spec, second, d) == GT_OK && !is_measured(entries, spec))
            (void)cases_add(out, within, spec, NULL);
        else
            gt_case_free(spec);
    }
    return out->count > before;
}

static double claim_of(const entry_set *p) {
    return p->drawn < FEWEST_EACH ? HUGE_VAL : (double)p->count / (double)p->drawn;
}

/* NULL once all are spent. */
static entry_set *most_owed(entry_set *pools, size_t count) {
    entry_set *best = NULL;
    for (entry_set *p = pools; p < pools + count; p++)
        if (!p->is_spent && (!best || claim_of(p) > claim_of(best) ||
                             (claim_of(p) == claim_of(best) && p->drawn < best->drawn)))
            best = p;
    return best;
}

static int by_group(const void *left, const void *right) {
    const sweep_case *a = left, *b = right;
    return a->group != b->group ? (a->group < b->group ? -1 : 1) : strverscmp(a->key, b->key);
}

gt_status cases_between(json_t *document, size_t wanted, uint64_t seed, const groups *within,
                        cases *out, gt_error *error) {
    entry_set *pools = xcalloc(within->count, sizeof *pools);
    random_stream d = {.seed = seed};
    gt_status status = GT_OK;
    for (size_t i = 0; i < within->count && status == GT_OK; i++)
        status = fill_pool(within->items[i].op, json_object_get(document, "entries"), out->has_gpu,
                           &pools[i], error);
    for (entry_set *next = NULL;
         status == GT_OK && out->count < wanted && (next = most_owed(pools, within->count));) {
        next->is_spent = !draw_case(next, &within->items[next - pools], &d, out);
        next->drawn++;
    }
    for (size_t i = 0; i < within->count; i++) {
        for (size_t j = 0; j < pools[i].count; j++) gt_case_free(pools[i].specs[j]);
        free(pools[i].specs);
    }
    free(pools);
    if (out->count) qsort(out->items, out->count, sizeof *out->items, by_group);
    return status;
}
