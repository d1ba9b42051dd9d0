/* A Gaussian process that predicts how well a candidate will do, and how sure that is. Two
 * candidates correlate by exp(-d), where d is a weighted sum of their features' squared
 * differences. The weights are learnt, so it finds which parameters matter. */
#pragma once

#include "harness/race/search_features.h"

typedef struct model {
    const feature_list *features;
    size_t count;    /* of examples */
    float *values;   /* for each feature, a row with its value in each example */
    float *targets;  /* with mean 0 and variance 1 */
    float *weights;  /* for each feature, and last the variance of the noise */
    float *factor;   /* L, where L L' is the examples' correlations plus the noise */
    float *whitened; /* the targets, solved by L */
    float variance;  /* turns correlations into covariances */
} model;

/* Lower targets are better. `log_weights` starts as NULL, and carries what is learnt from one fit
 * to the next; the caller frees it. */
model model_fit(const feature_list *features, const gt_candidate *examples, const float *targets,
                size_t count, float **log_weights);

/* How many to choose from a pool, of which `reserved` must be among its first `favoured`. */
typedef struct batch_shape {
    size_t wanted, reserved, favoured;
} batch_shape;

/* Gives the indices of those in the pool that are best to measure together. */
void model_choose(const model *m, const gt_candidate *pool, size_t pool_count, batch_shape shape,
                  size_t *chosen);

void model_clear(model *m);
