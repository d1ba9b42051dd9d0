#include "harness/race/search_model.h"

#include "harness/util/alloc.h"

#include <math.h>
#include <stdlib.h>

/* A log weight has a normal prior about the expected one, and moves by less than STEP a step. */
static const float PRIOR_DEVIATION = 0.8F, STEP = 0.25F, EXPECTED_NOISE = 0.02F;

/* Weights change little from fit to fit once there are many examples, when steps cost the most. */
enum { STEPS = 6, LATE_STEPS = 2, MANY_EXAMPLES = 110 };

/* These keep the factor well conditioned in single precision, and clear of subnormal numbers. */
static const float LEAST_VARIANCE = 1e-3F, FARTHEST = 20;

/* The examples crowd round the best, which makes the model too sure of itself elsewhere. */
static const double DOUBT = 1.3;

static float dot(const float *a, const float *b, size_t count) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) sum += a[i] * b[i];
    return sum;
}

static float separation(float a, float b) {
    const float square = (a - b) * (a - b);
    return square < 1 ? square : 1;
}

/* A row for each feature, and a column for each candidate. */
static float *describe(const feature_list *features, const gt_candidate *candidates, size_t count) {
    float *values = xcalloc(features->count * count, sizeof *values);
    for (size_t f = 0; f < features->count; f++)
        for (size_t i = 0; i < count; i++)
            values[f * count + i] = feature_value(&features->items[f], &candidates[i]);
    return values;
}

/* Correlates one column of a description with the first `count` columns of another. A stride is
 * the length of a row. */
static void correlate(const model *m, const float *one, size_t one_stride, const float *others,
                      size_t stride, size_t count, float *out) {
    for (size_t i = 0; i < count; i++) out[i] = 0;
    for (size_t f = 0; f < m->features->count; f++) {
        const float value = one[f * one_stride], weight = m->weights[f], *row = others + f * stride;
#pragma omp simd
        for (size_t i = 0; i < count; i++) out[i] += weight * separation(value, row[i]);
    }
    for (size_t i = 0; i < count; i++) out[i] = expf(out[i] < FARTHEST ? -out[i] : -FARTHEST);
}

/* Solves L x = v in place, in rows `first` to `end`. Before them x is zero. */
static void solve(const model *m, float *v, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        const float *row = m->factor + i * m->count;
        v[i] = (v[i] - dot(row + first, v + first, i - first)) / row[i];
    }
}

static float noise_of(const model *m) { return LEAST_VARIANCE + m->weights[m->features->count]; }

static void factorize(model *m, const float *log_weights) {
    const size_t n = m->count;
    for (size_t f = 0; f <= m->features->count; f++) m->weights[f] = expf(log_weights[f]);
    for (size_t i = 0; i < n; i++) {
        float *row = m->factor + i * n;
        correlate(m, m->values + i, n, m->values, n, i, row);
        solve(m, row, 0, i);
        row[i] = sqrtf(fmaxf(LEAST_VARIANCE, 1 + noise_of(m) - dot(row, row, i)));
        m->whitened[i] = m->targets[i];
    }
    solve(m, m->whitened, 0, n);
    m->variance = fmaxf(LEAST_VARIANCE, dot(m->whitened, m->whitened, n) / (float)n);
}

/* The slope of the log marginal likelihood in each weight: with K = L L' and a = inv(K) targets,
 * half the sum of the elements of (a a' / variance - inv(K)) times those of the slope of K. */
static float *likelihood_slopes(const model *m) {
    const size_t n = m->count, feature_count = m->features->count;
    float *slopes = xcalloc(feature_count + 1, sizeof *slopes),
          *inverse = xcalloc(n * n, sizeof *inverse), /* of L, by columns */
              *a = xcalloc(n, sizeof *a), *terms = xcalloc(n, sizeof *terms);
    for (size_t i = 0; i < n; i++) {
        float *column = inverse + i * n;
        column[i] = 1;
        solve(m, column, i, n);
        a[i] = dot(column, m->whitened, n);
        correlate(m, m->values + i, n, m->values, n, i + 1, terms);
        for (size_t j = 0; j <= i; j++)
            terms[j] *= a[i] * a[j] / m->variance - dot(column + i, inverse + j * n + i, n - i);
        slopes[feature_count] += terms[i] / 2;
        for (size_t f = 0; f < feature_count; f++) {
            const float *row = m->values + f * n, value = row[i];
            float sum = 0;
#pragma omp simd reduction(+ : sum)
            for (size_t j = 0; j < i; j++) sum += terms[j] * separation(value, row[j]);
            slopes[f] -= sum;
        }
    }
    FREE_EACH(inverse, a, terms);
    return slopes;
}

static float expected_log_weight(const feature_list *features, size_t f) {
    return logf(f < features->count ? features->items[f].weight : EXPECTED_NOISE);
}

static void improve_weights(const model *m, float *log_weights) {
    float *slopes = likelihood_slopes(m);
    for (size_t f = 0; f <= m->features->count; f++) {
        const float away = log_weights[f] - expected_log_weight(m->features, f),
                    slope = slopes[f] * m->weights[f] - away / (PRIOR_DEVIATION * PRIOR_DEVIATION);
        log_weights[f] += STEP * slope / (1 + fabsf(slope));
    }
    free(slopes);
}

static float *standardize(const float *targets, size_t count) {
    float *out = xcalloc(count, sizeof *out), mean = 0;
    for (size_t i = 0; i < count; i++) mean += targets[i] / (float)count;
    for (size_t i = 0; i < count; i++) out[i] = targets[i] - mean;
    const float deviation = sqrtf(fmaxf(LEAST_VARIANCE, dot(out, out, count) / (float)count));
    for (size_t i = 0; i < count; i++) out[i] /= deviation;
    return out;
}

model model_fit(const feature_list *features, const gt_candidate *examples, const float *targets,
                size_t count, float **log_weights) {
    model m = {.features = features,
               .count = count,
               .values = describe(features, examples, count),
               .targets = standardize(targets, count),
               .weights = xcalloc(features->count + 1, sizeof *m.weights),
               .factor = xcalloc(count * count, sizeof *m.factor),
               .whitened = xcalloc(count, sizeof *m.whitened)};
    const int steps = *log_weights && count > MANY_EXAMPLES ? LATE_STEPS : STEPS;
    if (!*log_weights) {
        *log_weights = xcalloc(features->count + 1, sizeof **log_weights);
        for (size_t f = 0; f <= features->count; f++)
            (*log_weights)[f] = expected_log_weight(features, f);
    }
    factorize(&m, *log_weights);
    for (int i = 0; i < steps; i++) {
        improve_weights(&m, *log_weights);
        factorize(&m, *log_weights);
    }
    return m;
}

/* What the model expects of one in the pool. */
typedef struct forecast {
    float mean;
    float unexplained; /* the share of the variance that the examples and the chosen leave */
    float *solved;     /* its correlations with those, solved by their factor */
    bool is_chosen;
} forecast;

static double expected_improvement(const model *m, const forecast *f, float best) {
    const double deviation = DOUBT * sqrtf(m->variance * fmaxf(f->unexplained, 1e-5F)),
                 z = (best - f->mean) / deviation;
    return deviation * (z * erfc(-z * M_SQRT1_2) / 2 + exp(-z * z / 2) / sqrt(2 * M_PI));
}

static size_t most_promising(const model *m, const forecast *forecasts, size_t count) {
    float best = INFINITY;
    for (size_t i = 0; i < m->count; i++) best = fminf(best, m->targets[i]);
    size_t top = count;
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        if (forecasts[i].is_chosen) continue;
        const double gain = expected_improvement(m, &forecasts[i], best);
        if (top == count || gain > most) top = i, most = gain;
    }
    return top;
}

/* Each that is chosen is taken to score just as predicted. That removes the doubt about those like
 * it, and so spreads the batch out. */
void model_choose(const model *m, const gt_candidate *pool, size_t pool_count, batch_shape shape,
                  size_t *chosen) {
    const size_t n = m->count, wanted = shape.wanted;
    float *values = describe(m->features, pool, pool_count),
          *solved = xcalloc(pool_count * (n + wanted), sizeof *solved),
          *likeness = xcalloc(pool_count, sizeof *likeness);
    forecast *forecasts = xcalloc(pool_count, sizeof *forecasts);
    for (size_t i = 0; i < pool_count; i++) {
        float *row = solved + i * (n + wanted);
        correlate(m, values + i, pool_count, m->values, n, n, row);
        solve(m, row, 0, n);
        forecasts[i] = (forecast){dot(row, m->whitened, n), 1 - dot(row, row, n), row, false};
    }
    for (size_t k = 0; k < wanted; k++) {
        chosen[k] = most_promising(m, forecasts, k < shape.reserved ? shape.favoured : pool_count);
        forecast *taken = &forecasts[chosen[k]];
        const float pivot = sqrtf(fmaxf(0, taken->unexplained) + noise_of(m));
        taken->is_chosen = true;
        correlate(m, values + chosen[k], pool_count, values, pool_count, pool_count, likeness);
        for (size_t i = 0; i < pool_count; i++) {
            forecast *f = &forecasts[i];
            f->solved[n + k] = (likeness[i] - dot(f->solved, taken->solved, n + k)) / pivot;
            f->unexplained -= f->solved[n + k] * f->solved[n + k];
        }
    }
    FREE_EACH(values, solved, likeness, forecasts);
}

void model_clear(model *m) {
    FREE_EACH(m->values, m->targets, m->weights, m->factor, m->whitened);
    *m = (model){0};
}
