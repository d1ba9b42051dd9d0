/* Comparing the mean times at a parameter's values would credit it with the effect of whatever a
 * constraint or a search has tied to it, and would miss an effect whose sign depends on another
 * parameter. So this compares candidates that differ in that parameter alone. A search may leave
 * few such pairs, and a model of the times makes up for them. */
#include "harness/results/importance.h"

#include "harness/results/time_model.h"
#include "harness/util/alloc.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The model's answer counts as this many measured pairs. */
static const double MODEL_WEIGHT = 8;
enum { MOST_PROBES = 512, PROBES_FOR_EACH = 4 };

/* A line is the candidates that differ in one parameter alone. */
typedef struct point {
    uint64_t line;
    double log_time;
} point;

typedef struct changes {
    double sum, weight; /* of the absolute changes in log time */
} changes;

/* SplitMix64's finaliser. A candidate's hash is the sum of these, so one can be taken out. */
static uint64_t hash_choice(size_t param, int rank) {
    uint64_t x = ((uint64_t)param << 32 | (uint32_t)rank) + 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
}

static int by_line_then_time(const void *left, const void *right) {
    const point *a = left, *b = right;
    if (a->line != b->line) return a->line < b->line ? -1 : 1;
    return (a->log_time > b->log_time) - (a->log_time < b->log_time);
}

/* A line of n gives the mean over all its pairs, with a weight of n - 1. */
static changes measured_changes(const timed_space *space, const point *whole, size_t param) {
    point *points = xcalloc(space->count, sizeof *points);
    for (size_t i = 0; i < space->count; i++)
        points[i] = (point){whole[i].line - hash_choice(param, timed_choices(space, i)[param]),
                            whole[i].log_time};
    qsort(points, space->count, sizeof *points, by_line_then_time);
    changes found = {0};
    for (size_t from = 0, to = 0; from < space->count; from = to) {
        to = from + 1;
        while (to < space->count && points[to].line == points[from].line) to++;
        /* The gap before a point lies between each pair with one end on either side of it. */
        for (size_t i = from + 1; i < to; i++)
            found.sum += (points[i].log_time - points[i - 1].log_time) * 2 * (double)(i - from) *
                         (double)(to - i) / (double)(to - from);
        found.weight += (double)(to - from - 1);
    }
    free(points);
    return found;
}

/* Gives how many distinct ranks the parameter has, and puts them in `ranks`. */
static size_t ranks_of(const timed_space *space, size_t param, int *ranks) {
    int highest = 0;
    for (size_t i = 0; i < space->count; i++)
        if (timed_choices(space, i)[param] > highest) highest = timed_choices(space, i)[param];
    bool *is_seen = xcalloc((size_t)highest + 1, sizeof *is_seen);
    size_t count = 0;
    for (size_t i = 0; i < space->count; i++) {
        const int rank = timed_choices(space, i)[param];
        if (!is_seen[rank]) ranks[count++] = rank;
        is_seen[rank] = true;
    }
    free(is_seen);
    return count;
}

/* The mean change when candidates, taken evenly, are each given another of the ranks. */
static double modelled_change(const timed_space *space, const time_model *model, size_t param,
                              const int *ranks, size_t count) {
    const size_t probes =
        PROBES_FOR_EACH * space->count < MOST_PROBES ? PROBES_FOR_EACH * space->count : MOST_PROBES;
    unsigned short seed[3] = {1, 2, 3};
    int *changed = xcalloc(space->params, sizeof *changed);
    double sum = 0;
    for (size_t i = 0; i < probes; i++) {
        const int *choices = timed_choices(space, i * space->count / probes);
        const int other = ranks[(size_t)nrand48(seed) % (count - 1)];
        memcpy(changed, choices, space->params * sizeof *changed);
        changed[param] = other == choices[param] ? ranks[count - 1] : other;
        sum += fabs(time_model_log_time(model, changed) - time_model_log_time(model, choices));
    }
    free(changed);
    return sum / (double)probes;
}

void importance_of(const timed_space *space, double *factors) {
    point *whole = xcalloc(space->count, sizeof *whole);
    int *ranks = xcalloc(space->count, sizeof *ranks);
    for (size_t i = 0; i < space->count; i++) {
        whole[i].log_time = log(space->times[i]);
        for (size_t param = 0; param < space->params; param++)
            whole[i].line += hash_choice(param, timed_choices(space, i)[param]);
    }
    time_model *model = NULL;
    for (size_t param = 0; param < space->params; param++) {
        const size_t count = ranks_of(space, param, ranks);
        factors[param] = NAN;
        if (count < 2) continue;
        changes found = measured_changes(space, whole, param);
        /* Pairs that cover half of the candidates need no help. */
        if (found.weight < (double)space->count / 4) {
            if (!model) model = time_model_fit(space);
            found.sum += MODEL_WEIGHT * modelled_change(space, model, param, ranks, count);
            found.weight += MODEL_WEIGHT;
        }
        factors[param] = exp(found.sum / found.weight);
    }
    time_model_free(model);
    FREE_EACH(whole, ranks);
}
