/* What a case's results say about each variant's parameters: pure functions, with no database. */
#pragma once

#include "harness/store/results.h"

typedef struct tuned_param {
    const char *name;
    const char **values; /* of its candidates, whatever became of them; numbers are in order */
    size_t count;
    bool is_numeric; /* every value is */
    double factor;   /* see results/importance.h */
    bool matters;    /* more than the times are uncertain */
} tuned_param;

typedef struct tuned_candidate {
    const result *row;
    const result *timed; /* its own row, that of which it is a duplicate, or NULL */
    int *choices;        /* for each parameter, an index into its values */
} tuned_candidate;

typedef struct tuned_variant {
    const char *name;
    tuned_candidate *candidates; /* in the order of the rows */
    size_t count, timed;
    const tuned_candidate *best; /* NULL if none is timed */
    tuned_param *params;         /* those that vary, the most important first */
    size_t param_count;
    void *texts, *choices; /* which the rest points into */
} tuned_variant;

typedef struct tuned_variants {
    tuned_variant *items;
    size_t count;
} tuned_variants;

/* The variants that have several candidates, the fastest first. It points into `results`. */
tuned_variants tuned_variants_of(const case_results *results);
void tuned_variants_clear(tuned_variants *list);

static inline const char *tuned_value(const tuned_variant *v, const tuned_candidate *candidate,
                                      size_t param) {
    return v->params[param].values[candidate->choices[param]];
}
