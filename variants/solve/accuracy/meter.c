#include "variants/solve/accuracy/meter.h"

#include "variants/solve/accuracy/residual.h"
#include "variants/solve/accuracy/singular.h"
#include "variants/solve/direct/fill.h"
#include "variants/solve/engine/hosted.h"
#include "variants/solve/precondition/inspection.h"

#include <stdlib.h>

extern const gt_variant solve_tridiagonal_lapack, solve_multifrontal_cpu, solve_superlu,
    solve_cg_cpu, solve_bicgstab_cpu, solve_gmres_cpu;

/* Up to either of these a matrix is quick to factor. */
enum { FEW_ROWS = 20000, THIN_SECTION = 1500 };

/* The error is measured to this share of itself. */
static const double PRECISION = 0.01;

/* A direct solver comes before the iterative ones where it is quick, and after them elsewhere. */
typedef enum turn { ALWAYS, IF_QUICK, IF_SLOW } turn;

typedef struct helper {
    const gt_variant *variant;
    const char *candidate;
    turn when;
} helper;

/* Our factorisation is the quicker, and SuperLU's the more stable. */
static const helper HELPERS[] = {
    {&solve_tridiagonal_lapack, "*:form=lu", ALWAYS},
    {&solve_multifrontal_cpu, "*:form=lu:ordering=amd", IF_QUICK},
    {&solve_superlu, "*:ordering=colamd", IF_QUICK},
    {&solve_cg_cpu, "*:precond=jacobi", ALWAYS},
    {&solve_bicgstab_cpu, "*:precond=jacobi", ALWAYS},
    {&solve_multifrontal_cpu, "*:form=lu:ordering=metis", IF_SLOW},
    {&solve_superlu, "*:ordering=colamd", IF_SLOW},
    {&solve_cg_cpu, "*:precond=none", ALWAYS},
    {&solve_bicgstab_cpu, "*:precond=none", ALWAYS},
    {&solve_gmres_cpu, "*:precond=jacobi:restart=100", ALWAYS},
    {&solve_gmres_cpu, "*:precond=none:restart=100", ALWAYS},
};

struct error_meter {
    gt_case *spec; /* the helpers', which leaves bounding the error to us */
    double max_error;
    gt_operand a; /* in FP64, with values of its own */
    double *b, *x, *r, *d;
    gt_plan *plan; /* of the helper whose gain is known; NULL if there is none */
    double gain;
    bool is_singular, has_factored;
};

static const solver *solver_of(gt_plan *plan) {
    return &((const hosted *)gt_plan_state(plan))->bound.solver;
}

/* Leaves *out NULL if the helper does not take the matrix. */
static gt_status start_helper(const error_meter *meter, helper which, gt_plan **out,
                              gt_error *error) {
    const gt_operand vector = gt_dense(GT_F64, GT_HOST, 1, meter->a.shape, NULL),
                     operands[] = {meter->a, vector, vector, solve_info_layout(0)};
    const char *threads = meter->a.nonzeros > 1 << 16 ? "one" : "all"; /* that it must not have */
    gt_candidate candidate;
    for (bool more = gt_candidate_first(which.variant, &candidate);
         more && (!gt_candidate_matches(&candidate, which.candidate) ||
                  gt_candidate_is(&candidate, "threads", threads));)
        more = gt_candidate_next(&candidate);
    GT_TRY(gt_plan_create(meter->spec, &candidate, operands, NULL, out, error));
    if (gt_plan_prepare(*out, operands, NULL) == GT_OK) return GT_OK;
    gt_plan *unfit = *out;
    *out = NULL;
    return gt_plan_destroy(unfit, error);
}

/* Whether the probes' solutions are close to being null vectors. The scratch x has the direction of
 * the last, and the gain says how little A leaves of the longest. */
static bool is_nearly_singular(const error_meter *meter, const solver *s, double gain) {
    const int64_t n = meter->a.shape[0];
    double terms = 0;
    for (int64_t row = 0; row < n; row++) {
        const row_residual r = residual_of_row(&meter->a, row, 0, s->scratch.x, NULL);
        terms = hypot(terms, r.terms / r.size);
    }
    return gain * terms >= 3e15 * sqrt((double)n) * distance_between(n, s->scratch.x, NULL);
}

/* Sets *is_settled once no other helper need be asked, and *gain if this one finds it. */
static gt_status ask_helper(error_meter *meter, const solver *s, double *gain, bool *is_settled,
                            gt_error *error) {
    solver_stop stop = STOP_BREAKDOWN;
    /* No iteration finds the gain where a factorisation could not. */
    const bool seeks_gain = !meter->plan && (!meter->has_factored || is_direct(s));
    if (seeks_gain) *gain = gain_by_dominance(s->m);
    *is_settled = isfinite(*gain);
    if (seeks_gain && !*is_settled) {
        GT_TRY(gain_by_probe(s, gain, &stop, error));
        /* A factorisation can get through a singular matrix on its rounding errors alone. */
        *is_settled = isfinite(*gain) && !is_nearly_singular(meter, s, *gain);
    }
    if (*is_settled) return GT_OK;
    GT_TRY(find_null_vector(s, &meter->is_singular, &stop, error));
    /* The other iterations would take as long to get nowhere. */
    *is_settled = meter->is_singular || (meter->has_factored && stop == STOP_LIMIT);
    return GT_OK;
}

static gt_status try_helper(error_meter *meter, helper which, bool *is_settled, gt_error *error) {
    gt_plan *plan = NULL;
    double gain = INFINITY;
    /* Once a gain is known, the only question left is one that a factorisation cannot answer. */
    const bool factors =
        which.variant == &solve_superlu || which.variant == &solve_multifrontal_cpu;
    if (meter->plan && factors) return GT_OK;
    GT_TRY(start_helper(meter, which, &plan, error));
    if (!plan) return GT_OK;
    meter->has_factored = meter->has_factored || factors;
    const gt_status asked = ask_helper(meter, solver_of(plan), &gain, is_settled, error);
    if (isfinite(gain)) {
        meter->plan = plan;
        meter->gain = gain;
        return asked;
    }
    const gt_status destroyed = gt_plan_destroy(plan, asked == GT_OK ? error : NULL);
    return asked == GT_OK ? destroyed : asked;
}

static gt_status choose_helper(error_meter *meter, const gt_operand *given, gt_error *error) {
    /* The matrix as given, since being singular depends on how it was rounded. */
    preconditioner inspected = {.a = *given, .row_sizes = meter->r};
    GT_TRY(inspection_run(&inspected, error));
    meter->is_singular = is_plainly_singular(&inspected);
    _Static_assert(CROSS_SECTION_ARRAYS * sizeof(int32_t) <= sizeof(double), "d is its workspace");
    const bool factors_early =
        given->shape[0] <= FEW_ROWS || (isinf(gain_by_dominance(&inspected)) &&
                                        cross_section(given, (int32_t *)meter->d) <= THIN_SECTION);
    bool is_settled = meter->is_singular;

    for (size_t i = 0; i < sizeof HELPERS / sizeof *HELPERS && !is_settled; i++)
        if (HELPERS[i].when != (factors_early ? IF_SLOW : IF_QUICK))
            GT_TRY(try_helper(meter, HELPERS[i], &is_settled, error));
    if (meter->plan || meter->is_singular) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "%s, so an error of %.2g cannot be vouched for; max_error=1 is within reach, "
                   "and judges x by its residual alone",
                   meter->has_factored
                       ? "the matrix is so ill-conditioned that FP64 finds no correct digit of x"
                       : "the matrix is singular or ill-conditioned, and too large to factor",
                   meter->max_error);
}

static void widen(const gt_operand *from, int64_t count, double *to) {
    for (int64_t i = 0; i < count; i++)
        to[i] = gt_real_at(from->data[GT_VALUES], from->dtype == GT_F32, i);
}

gt_status meter_open(const gt_case *spec, const gt_operand *a, error_meter **out, gt_error *error) {
    error_meter *meter = *out = calloc(1, sizeof *meter);
    const size_t n = (size_t)a->shape[0];
    if (meter) meter->b = malloc((4 * n + (size_t)a->nonzeros) * sizeof(double));
    if (!meter || !meter->b) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    meter->x = meter->b + n, meter->r = meter->x + n, meter->d = meter->r + n;
    meter->a = *a;
    meter->a.dtype = GT_F64;
    meter->a.data[GT_VALUES] = meter->d + n;
    widen(a, a->nonzeros, meter->a.data[GT_VALUES]);
    meter->max_error = max_error_of(spec);
    if (meter->max_error >= 1) return GT_OK;
    GT_TRY(gt_case_copy(spec, &meter->spec, error));
    gt_case_clear(meter->spec, "guess");
    GT_TRY(gt_case_set_number(meter->spec, "max_error", 1, error));
    GT_TRY(gt_case_set_number(meter->spec, "max_iterations",
                              fmax(gt_case_real(spec, "max_iterations"), 20000), error));
    return choose_helper(meter, a, error);
}

void meter_close(error_meter *meter) {
    if (!meter) return;
    (void)gt_plan_destroy(meter->plan, NULL); /* it holds only host memory, which cannot fail */
    gt_case_free(meter->spec);
    free(meter->b);
    free(meter);
}

bool meter_found_singular(const error_meter *meter) { return meter->is_singular; }

typedef struct norms {
    double residual, scaled_residual, b, scaled_b, terms;
} norms;

/* Of the residual of x + d, where d may be NULL. Only that of x itself is kept, in r. */
static norms take_residual(const error_meter *meter, const double *d) {
    long double plain = 0, scaled = 0, b = 0, scaled_b = 0, terms = 0;
#pragma omp parallel for reduction(+ : plain, scaled, b, scaled_b, terms) if (meter->a.nonzeros > 1 << 16)
    for (int64_t row = 0; row < meter->a.shape[0]; row++) {
        const row_residual found = residual_of_row(&meter->a, row, meter->b[row], meter->x, d);
        /* An unknown whose column is empty reaches no residual, and must still be a number. */
        const long double r = isfinite(meter->x[row]) ? found.value : NAN, given = meter->b[row];
        if (!d) meter->r[row] = found.value;
        plain += r * r, scaled += (r / found.size) * (r / found.size);
        b += given * given, scaled_b += (given / found.size) * (given / found.size);
        terms += (long double)found.terms * found.terms;
    }
    return (norms){(double)sqrtl(plain), (double)sqrtl(scaled), (double)sqrtl(b),
                   (double)sqrtl(scaled_b), (double)sqrtl(terms)};
}

/* Solves for d, and gives its norm and how far the true error's can be from that. */
static gt_status find_error(const error_meter *meter, solver_targets targets, double *found,
                            double *doubt, gt_error *error) {
    const solver *s = solver_of(meter->plan);
    solver_state state = initial_state(s->m, targets);
    GT_TRY(s->solve(meter->plan, (solve_arrays){meter->r, meter->d, NULL}, &state, error));
    *found = distance_between(meter->a.shape[0], meter->d, NULL);
    *doubt = meter->gain * take_residual(meter, meter->d).scaled_residual;
    /* Past a gain of about 1e14, the rounding of d swamps that residual. The solver's own is of d
     * before rounding. */
    if (state.stop == STOP_CONVERGED && targets.gain > 0) *doubt = fmin(*doubt, PRECISION * *found);
    return GT_OK;
}

static gt_status measure_error(const error_meter *meter, double scaled_residual, error_reading *out,
                               gt_error *error) {
    const int64_t n = meter->a.shape[0];
    /* An error this large is within max_error of the solution's norm, whichever way it points. */
    const double norm = distance_between(n, meter->x, NULL),
                 allowed = norm * meter->max_error / (1 + meter->max_error);
    double found = 0, doubt = meter->gain * scaled_residual;
    /* An iteration takes long to measure the error, so it stops as soon as a bound will do. */
    if (!is_direct(solver_of(meter->plan)) && n > FEW_ROWS) {
        if (doubt > allowed && allowed > 1e-12 * doubt)
            GT_TRY(find_error(meter, scaled_target(0.5 * allowed / doubt), &found, &doubt, error));
        out->is_bound = found + doubt <= allowed;
        out->error = (found + doubt) / (norm - found - doubt);
        if (out->is_bound) return GT_OK;
    }
    const solver_targets precise = {INFINITY, INFINITY, PRECISION, meter->gain};
    GT_TRY(find_error(meter, precise, &found, &doubt, error));
    for (int64_t i = 0; i < n; i++) meter->d[i] = -meter->d[i];
    const bool is_measured = doubt <= 2 * PRECISION * found;
    out->is_bound = !is_measured && found + doubt <= allowed;
    out->error = is_measured     ? found / distance_between(n, meter->x, meter->d)
                 : out->is_bound ? (found + doubt) / (norm - found - doubt)
                                 : NAN;
    return GT_OK;
}

gt_status meter_read(error_meter *meter, const gt_operand *b, const gt_operand *x, bool wants_error,
                     error_reading *out, gt_error *error) {
    widen(b, b->shape[0], meter->b);
    widen(x, x->shape[0], meter->x);
    const norms of = take_residual(meter, NULL);
    *out = (error_reading){.error = meter->plan ? 0 : NAN};
    if (of.residual == 0) return GT_OK;
    out->residual = of.residual / of.b;
    out->scaled_residual = of.scaled_residual / of.scaled_b;
    out->rounding = gt_dtype_roundoff(x->dtype) * of.terms / of.b;
    out->error = NAN;
    return wants_error && meter->plan && isfinite(of.residual)
               ? measure_error(meter, of.scaled_residual, out, error)
               : GT_OK;
}
