/* Every fit must be an optimum: the error is the most log-likelihood that the check's own optimiser
 * gains from any of them, or by which one misstates its own. That it is the best optimum is not
 * required. Those poorer than the reference, which climbs from several starts, are counted. */
#include "variants/fit/check.h"

#include "variants/fit/fit.h"
#include "variants/fit/likelihood.h"

#include <inttypes.h>
#include <stdlib.h>

_Static_assert((int)MODEL_PARAMETERS == LOSS_PARAMETERS, "the check's model is the variants' loss");

static const double MOST_GAIN = 1e-4, POORER_BY = 1e-3;

static long double mean_of(const double *values, int count) {
    long double sum = 0;
    for (int t = 0; t < count; t++) sum += values[t];
    return sum / count;
}

/* The sum of the products of the two series' departures from their means. */
static long double comoment(const double *a, const double *b, int count) {
    const long double of_a = mean_of(a, count), of_b = mean_of(b, count);
    long double sum = 0;
    for (int t = 0; t < count; t++) sum += (a[t] - of_a) * (b[t] - of_b);
    return sum;
}

/* What one fit is of, with a variance of 0 if it is constant. `room` has a window's length. */
static observations observe(const fits *f, int64_t fit, double *room) {
    const int n = f->length;
    const int64_t first = fit / f->columns * f->step;
    const double *y = f->series + fit % f->columns * f->rows + first,
                 *market = f->market ? f->market + first : NULL;
    const long double mean = mean_of(y, n), least = LEAST_VARIATION * LEAST_VARIATION *
                                                    (comoment(y, y, n) + n * mean * mean);
    if (market) {
        const long double centre = mean_of(market, n), spread = comoment(market, market, n),
                          slope = spread > least + LEAST_VARIATION * LEAST_VARIATION * n * centre *
                                                       centre
                                      ? comoment(market, y, n) / spread
                                      : 0;
        for (int t = 0; t < n; t++) room[t] = (double)(y[t] - mean - slope * (market[t] - centre));
        y = room;
    }
    const long double squares = comoment(y, y, n);
    return (observations){y, n, (double)mean_of(y, n), squares > least ? (double)(squares / n) : 0};
}

typedef void fit_visitor(const fits *f, int64_t fit, const observations *data, void *context);

static gt_status for_fits(const gt_case *spec, const gt_operand *operands, fit_visitor *visit,
                          void *context, gt_error *error) {
    fits f = fits_of(spec, operands);
    double *market = calloc((size_t)f.rows, sizeof *market);
    bool lacks_memory = !market;
    for (int64_t i = 0; market && i < (int64_t)f.rows * f.columns; i++)
        market[i % f.rows] += f.series[i] / f.columns;
    f.market = gt_case_is(spec, "cross", "market") ? market : NULL;
#pragma omp parallel for schedule(dynamic) reduction(|| : lacks_memory) if (f.count > 1)
    for (int64_t fit = 0; fit < f.count; fit++) {
        double *room = market ? malloc((size_t)f.length * sizeof *room) : NULL;
        lacks_memory = lacks_memory || !room;
        if (!room) continue;
        const observations data = observe(&f, fit, room);
        visit(&f, fit, &data, context);
        free(room);
    }
    free(market);
    return lacks_memory ? GT_FAIL(error, GT_NO_MEMORY, "out of memory for the check") : GT_OK;
}

static void climb_from_each_start(const fits *f, int64_t fit, const observations *data,
                                  void *context) {
    (void)f;
    double *best = (double *)context + fit, p[MODEL_PARAMETERS];
    *best = -INFINITY;
    for (int start = 0; start < MODEL_STARTS && data->variance > 0; start++) {
        model_start(data, start, p);
        *best = fmax(*best, model_climb(data, p, 0.1 * POORER_BY, INFINITY));
    }
}

/* Only the first round's counts are kept, so the second needs no reference. */
gt_status garch_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                          int round, void **out, gt_error *error) {
    (void)seed;
    if (round > 0) return GT_OK;
    *out = malloc((size_t)fits_of(problem->spec, operands).count * sizeof(double));
    if (!*out) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    return for_fits(problem->spec, operands, climb_from_each_start, *out, error);
}

typedef struct finding {
    double error;
    const char *fault; /* NULL if the error is all there is to say */
} finding;

static finding judge(const observations *data, const double *numbers, int32_t status) {
    if (status < FIT_OK || status > FIT_UNCONVERGED) return (finding){0, "has no status"};
    if (data->variance == 0 || status == FIT_CONSTANT)
        return (finding){0, data->variance > 0       ? "is flagged as constant, and is not"
                            : status == FIT_CONSTANT ? NULL
                                                     : "is constant, and is not flagged"};
    const double margin = model_margin(data, numbers);
    if (margin < 0) return (finding){0, "is outside the bounds, or is NaN"};
    if (status == FIT_OK && margin < 1e-3 * ON_BOUNDARY)
        return (finding){0, "is on the boundary, and does not say so"};
    if (status == FIT_BOUNDARY && margin > 2 * ON_BOUNDARY)
        return (finding){0, "says that it is on the boundary, and is not"};
    const double own = model_log_likelihood(data, numbers),
                 misstated = fabs(numbers[MODEL_PARAMETERS] - own);
    if (!(misstated <= MOST_GAIN)) return (finding){0, "misstates its log-likelihood"};
    return (finding){
        fmax(misstated, model_climb(data, numbers, 1e-3 * MOST_GAIN, own + 100 * MOST_GAIN) - own),
        NULL};
}

static void judge_fit(const fits *f, int64_t fit, const observations *data, void *context) {
    ((finding *)context)[fit] =
        judge(data, f->numbers + fit * FIT_NUMBERS, f->integers[fit * FIT_INTEGERS + FIT_STATUS]);
}

static void count_outcomes(const fits *f, const double *best, gt_verdict *verdict) {
    int64_t by_status[FIT_UNCONVERGED + 1] = {0}, poorer = 0;
    double evaluations = 0;
    for (int64_t fit = 0; fit < f->count; fit++) {
        by_status[f->integers[fit * FIT_INTEGERS + FIT_STATUS]]++;
        evaluations += f->integers[fit * FIT_INTEGERS + FIT_EVALUATIONS];
        poorer += best && f->numbers[fit * FIT_NUMBERS + MODEL_PARAMETERS] < best[fit] - POORER_BY;
    }
    gt_metrics_set(&verdict->metrics, "evaluations", round(evaluations / (double)f->count));
    gt_metrics_set(&verdict->metrics, "boundary", (double)by_status[FIT_BOUNDARY]);
    if (best) gt_metrics_set(&verdict->metrics, "poorer", (double)poorer);
    if (by_status[FIT_CONSTANT])
        gt_metrics_set(&verdict->metrics, "constant", (double)by_status[FIT_CONSTANT]);
    if (poorer)
        snprintf(verdict->warning, sizeof verdict->warning,
                 "%" PRId64 " of the %" PRId64
                 " fits ended at a poorer optimum than a search from several starts finds; short "
                 "or quiet windows have several",
                 poorer, f->count);
}

static gt_status sum_up(const fits *f, const finding *findings, const double *best,
                        gt_verdict *verdict, gt_error *error) {
    int64_t worst = 0;
    for (int64_t fit = 0; fit < f->count && !findings[worst].fault; fit++)
        if (findings[fit].fault || findings[fit].error > findings[worst].error) worst = fit;
    verdict->tolerance = MOST_GAIN;
    gt_status status = GT_OK;
    if (findings[worst].fault) {
        status = GT_FAIL(error, GT_WRONG, "it %s", findings[worst].fault);
    } else {
        verdict->error = findings[worst].error;
        count_outcomes(f, best, verdict);
        const bool admits = f->integers[worst * FIT_INTEGERS + FIT_STATUS] == FIT_UNCONVERGED;
        if (verdict->error > MOST_GAIN)
            status = GT_FAIL(error, admits ? GT_FAILED : GT_WRONG,
                             "it %s, and at least %.2g more log-likelihood lies uphill",
                             admits ? "did not converge" : "stopped early", verdict->error);
    }
    return status == GT_OK ? GT_OK
                           : GT_CONTEXT(error, status, "series %" PRId64 " from row %" PRId64,
                                        worst % f->columns + 1, worst / f->columns * f->step);
}

gt_status garch_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                      gt_verdict *verdict, gt_error *error) {
    const fits f = fits_of(problem->spec, operands);
    finding *findings = calloc((size_t)f.count, sizeof *findings);
    if (!findings) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the check");
    gt_status status = for_fits(problem->spec, operands, judge_fit, findings, error);
    if (status == GT_OK) status = sum_up(&f, findings, reference, verdict, error);
    free(findings);
    return status;
}
