/* Every fit must be an optimum: the error is the most that either of two searches gains from any of
 * them. Powell's method has only the plain program's values, and the host program's sees along
 * kinks and edges, where Powell's stops. Standard errors, and a claim that a window is flat or has
 * no optimum, must agree with the host program's. */
#include "variants/fit/own/check.h"

#include "variants/fit/powell.h"

#include <math.h>
#include <string.h>

_Static_assert((int)OWN_MOST_PARAMETERS <= (int)POWELL_MOST_COORDINATES, "Powell takes any loss");

/* In units of log-likelihood. Another loss is scaled so that its terms' magnitudes sum to 1,000. */
static const double MOST_GAIN = 1e-4, USUAL_SIZE = 1e3;

/* One fit's loss, around the point that a variant gave. */
typedef struct surroundings {
    const own_plain *plain;
    own_window w;
    own_box box;
    const double *x;
    double value, unit;                /* the loss there, and what counts as 1 of it */
    double reach[OWN_MOST_PARAMETERS]; /* what counts as 1 of each parameter */
} surroundings;

static double height_at(const void *context, const double *offsets) {
    const surroundings *s = context;
    double x[OWN_MOST_PARAMETERS], size = 0;
    for (int i = 0; i < s->plain->parameters; i++)
        x[i] = fmin(fmax(s->x[i] + offsets[i] * s->reach[i], s->box.lower[i]), s->box.upper[i]);
    const double value = s->plain->value(&s->w, x, &size);
    return isfinite(value) ? (s->value - value) / s->unit : -INFINITY;
}

/* The most that the loss changes when parameter i moves by `offset`, either way. */
static double change_along(const surroundings *s, int i, double offset) {
    double offsets[OWN_MOST_PARAMETERS] = {0}, most = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
        offsets[i] = sign * offset;
        const double height = height_at(s, offsets);
        most = isfinite(height) ? fmax(most, fabs(height)) : most;
    }
    return most;
}

/* In an exact fit the size is nothing, and the parameters' last digits decide what can be asked. */
static void choose_unit(surroundings *s, double size) {
    s->unit = s->plain->is_likelihood ? fmax(1, 1e-8 * size) : fmax(size / USUAL_SIZE, 1e-300);
    for (int i = 0; i < s->plain->parameters; i++)
        s->reach[i] = s->x[i] == 0 ? 1e-12 : fabs(s->x[i]);
    double rounding = 0;
    for (int i = 0; i < s->plain->parameters; i++)
        rounding += s->x[i] == 0 ? 0 : change_along(s, i, 1e-13);
    s->unit *= fmax(1, rounding / MOST_GAIN);
}

/* So that Powell's first step changes the loss by far more than rounding, and little else. */
static void choose_reach(surroundings *s) {
    for (int i = 0; i < s->plain->parameters; i++) {
        double change = change_along(s, i, POWELL_FIRST_STEP);
        for (int tries = 0; tries < 8 && change > 10 * MOST_GAIN; tries++)
            s->reach[i] /= 10, change = change_along(s, i, POWELL_FIRST_STEP);
        for (int tries = 0; tries < 24 && change < 1e-4 * MOST_GAIN; tries++)
            s->reach[i] *= 10, change = change_along(s, i, POWELL_FIRST_STEP);
    }
}

static bool has_a_start(const surroundings *s) {
    for (int start = 0; start < s->plain->starts; start++) {
        const double *x = s->box.starts[start];
        double size = 0;
        bool is_finite = true;
        for (int i = 0; i < s->plain->parameters; i++) is_finite = is_finite && isfinite(x[i]);
        if (is_finite && isfinite(s->plain->value(&s->w, x, &size))) return true;
    }
    return false;
}

gt_status own_check_starts(const own_loss *loss, const own_fits *f, gt_error *error) {
    surroundings s = {.plain = loss->plain};
    for (long fit = f->count - 1; fit >= 0; fit--) {
        s.plain->open(f, fit, &s.w, &s.box);
        if (has_a_start(&s)) return GT_OK;
    }
    char starts[512] = "";
    for (int i = 0, used = 0; i < s.plain->parameters; i++) {
        if (!(s.box.lower[i] <= s.box.upper[i]))
            return GT_FAIL(error, GT_INVALID, "the bounds of %s, %g and %g, leave it no value",
                           s.plain->name(i), s.box.lower[i], s.box.upper[i]);
        used += snprintf(starts + used, sizeof starts - (size_t)used, " %.16s=%g", s.plain->name(i),
                         s.box.starts[0][i]);
    }
    return GT_FAIL(error, GT_INVALID,
                   "the loss is NaN or infinite at its starts in every window, as it is where an "
                   "index is out of range or a constraint is broken. In the first they are%s",
                   starts);
}

static const char GAVE_UP[] = "found no optimum, where Newton's method does";

typedef struct finding {
    double error;
    const char *fault; /* NULL if the error is all there is to say */
} finding;

/* A bound that depends on the window may differ by rounding from the variant's. */
static const char *fault_in_bounds(const surroundings *s, int status) {
    bool is_on = false, is_near = s->plain->constraints > 0;
    for (int i = 0; i < s->plain->parameters; i++) {
        const double x = s->x[i], slack = 1e-12 * fabs(x),
                     room = fmin(x - s->box.lower[i], s->box.upper[i] - x);
        if (!isfinite(x) || room < -slack) return "is outside the bounds, or is NaN";
        if (s->box.lower[i] == s->box.upper[i]) continue;
        is_on = is_on || room == 0, is_near = is_near || room <= slack;
    }
    if (status > FIT_BOUNDARY) return NULL;
    return status == FIT_OK ? (is_on ? "is on the boundary, and does not say so" : NULL)
                            : (is_near ? NULL : "says that it is on the boundary, and is not");
}

static const char *fault_in_errors(const own_review *right, int count, const double *given) {
    for (int i = 0; i < count && right->are_errors_firm; i++)
        if (isnan(right->errors[i])
                ? !isnan(given[i])
                : !(fabs(given[i] - right->errors[i]) <= 0.01 * right->errors[i]))
            return "misstates a standard error";
    return NULL;
}

static const char *fault_in_refusal(const own_loss *loss, const own_fits *f, long fit,
                                    const surroundings *s, int status) {
    double numbers[2 * OWN_MOST_PARAMETERS + 1];
    int integers[FIT_INTEGERS];
    for (int i = 0; i < own_loss_numbers(loss); i++)
        if (!isnan(s->x[i])) return "has no answer, and gives numbers";
    if (status == FIT_UNDEFINED)
        return has_a_start(s) ? "is flagged as undefined, and is not" : NULL;
    loss->host->fit(f, fit, numbers, integers);
    return integers[FIT_STATUS] == status ? NULL : GAVE_UP;
}

static finding judge(const own_loss *loss, const own_fits *f, long fit) {
    const int status = f->integers[fit * FIT_INTEGERS + FIT_STATUS], count = own_loss_numbers(loss);
    surroundings s = {.plain = loss->plain, .x = f->numbers + fit * count};
    s.plain->open(f, fit, &s.w, &s.box);
    if (status == FIT_UNDEFINED || status == FIT_NO_OPTIMUM)
        return (finding){0, fault_in_refusal(loss, f, fit, &s, status)};
    if (status != FIT_OK && status != FIT_BOUNDARY && status != FIT_FLAT &&
        status != FIT_AT_AN_EDGE)
        return (finding){0, "has no status"};
    const char *fault = fault_in_bounds(&s, status);
    if (fault) return (finding){0, fault};

    double size = 0;
    s.value = s.plain->value(&s.w, s.x, &size);
    if (isfinite(s.value)) choose_unit(&s, size);
    const double misstated = fabs(s.x[count - 1] - s.value) / s.unit;
    if (!(misstated <= MOST_GAIN)) return (finding){0, "misstates its loss"};
    own_review review;
    loss->host->review(f, fit, s.x, &review);
    if (status == FIT_FLAT)
        return (finding){misstated, review.may_be_flat ? NULL : "is flagged as flat, and is not"};
    if (status == FIT_AT_AN_EDGE)
        return (finding){misstated,
                         review.may_be_at_an_edge ? NULL : "is flagged as at an edge, and is not"};
    choose_reach(&s);
    const int parameters = s.plain->parameters;
    const double gain =
        fmax(review.gain / s.unit,
             powell_climb(&(landscape){parameters, height_at, &s}, (double[OWN_MOST_PARAMETERS]){0},
                          1e-2 * MOST_GAIN, 100 * MOST_GAIN));
    return (finding){fmax(misstated, gain),
                     gain > MOST_GAIN ? NULL
                                      : fault_in_errors(&review, parameters, s.x + parameters)};
}

static void name_fit(const own_loss *loss, const own_fits *f, long fit, char *out, size_t size) {
    if (loss->plain->columns == OWN_ONE_AT_A_TIME)
        snprintf(out, size, "series %ld from row %ld", fit % f->columns + 1,
                 fit / f->columns * f->step);
    else
        snprintf(out, size, "the window from row %ld", fit * f->step);
}

static void count_outcomes(const own_loss *loss, const own_fits *f, gt_verdict *verdict) {
    long by_status[FIT_AT_AN_EDGE + 1] = {0}, first_flagged = -1;
    double evaluations = 0;
    for (long fit = f->count - 1; fit >= 0; fit--) {
        const int *integers = f->integers + fit * FIT_INTEGERS;
        by_status[integers[FIT_STATUS]]++;
        evaluations += integers[FIT_EVALUATIONS];
        if (integers[FIT_STATUS] > FIT_BOUNDARY) first_flagged = fit;
    }
    gt_metrics_set(&verdict->metrics, "evaluations", round(evaluations / (double)f->count));
    gt_metrics_set(&verdict->metrics, "boundary", (double)by_status[FIT_BOUNDARY]);
    if (first_flagged < 0) return;
    char place[64];
    name_fit(loss, f, first_flagged, place, sizeof place);
    static const char *const flags[][2] = {
        {"undefined", "NaN or infinite at its starts"},
        {"no_optimum", "still falling when the search ends"},
        {"flat", "flat, which leaves the parameters open"},
        {"edge", "not finite beside the last point (use POSITIVE)"}};
    char *text = verdict->warning;
    const char *end = text + sizeof verdict->warning;
    snprintf(text, (size_t)(end - text), "of the %ld fits, the loss is", f->count);
    for (int i = 0; i <= FIT_AT_AN_EDGE - FIT_UNDEFINED; i++) {
        const long count = by_status[FIT_UNDEFINED + i];
        if (count == 0) continue;
        gt_metrics_set(&verdict->metrics, flags[i][0], (double)count);
        text += strlen(text);
        snprintf(text, (size_t)(end - text), " in %ld %s;", count, flags[i][1]);
    }
    text += strlen(text);
    snprintf(text, (size_t)(end - text), " the first is %s", place);
}

gt_status own_check(const own_loss *loss, const own_fits *f, gt_verdict *verdict, gt_error *error) {
    finding worst = {0};
    long where = 0;
#pragma omp parallel for schedule(dynamic) if (f->count > 1)
    for (long fit = 0; fit < f->count; fit++) {
        finding found = judge(loss, f, fit);
        if (found.fault) found.error = INFINITY;
#pragma omp critical
        if (found.error > worst.error || (found.error == worst.error && fit < where))
            worst = found, where = fit;
    }
    char place[64];
    name_fit(loss, f, where, place, sizeof place);
    verdict->tolerance = MOST_GAIN;
    if (worst.fault)
        return GT_FAIL(error, worst.fault == GAVE_UP ? GT_FAILED : GT_WRONG, "%s: it %s", place,
                       worst.fault);
    verdict->error = worst.error;
    count_outcomes(loss, f, verdict);
    return worst.error <= MOST_GAIN
               ? GT_OK
               : GT_FAIL(error, GT_WRONG, "%s: it stopped early, and a lower loss lies downhill",
                         place);
}
