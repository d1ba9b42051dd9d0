/* Describes a candidate to the search's model as numbers. They come from the parameters' values,
 * and never from their names. Candidates are alike in a feature if it differs by much less than 1,
 * and any difference beyond 1 counts as 1. */
#pragma once

#include "harness/library/core/space.h"

/* The sum of a term for each of two parameters. Most have only the first. */
typedef struct feature {
    int params[2];
    float *terms[2]; /* for each of that parameter's values */
    float weight;    /* how much it is expected to matter, before any score is known */
} feature;

typedef struct feature_list {
    feature *items;
    size_t count;
} feature_list;

/* The spaces are of one variant. */
feature_list features_of(const param_space *spaces, size_t count);

float feature_value(const feature *f, const gt_candidate *candidate);

void features_clear(feature_list *list);
