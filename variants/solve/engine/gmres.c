#include "variants/solve/engine/gmres.h"

#include <math.h>

/* A restart that keeps more of the residual than this has stalled, and so would the next. */
static const double STALLED = 0.999;

/* The least-squares problem, kept triangular by Givens rotations. */
typedef struct rotations {
    double cosines[LARGEST_BASIS], sines[LARGEST_BASIS], right[LARGEST_BASIS + 1];
    int count;
} rotations;

/* False if the column adds nothing, which means that A is singular on the basis. */
static bool rotate_in(rotations *r, double *column) {
    const int j = r->count;
    for (int i = 0; i < j; i++) {
        const double upper = r->cosines[i] * column[i] + r->sines[i] * column[i + 1];
        column[i + 1] = r->cosines[i] * column[i + 1] - r->sines[i] * column[i];
        column[i] = upper;
    }
    const double length = hypot(column[j], column[j + 1]);
    if (!(length > 0 && isfinite(length))) return false;
    r->cosines[j] = column[j] / length;
    r->sines[j] = column[j + 1] / length;
    column[j] = length;
    r->right[j + 1] = -r->sines[j] * r->right[j];
    r->right[j] *= r->cosines[j];
    r->count++;
    return true;
}

/* Points *out at M x: the spare vector, or x itself. */
static gt_status precondition(hosted *h, const void *x, const void **out, gt_error *error) {
    *out = h->m.kind ? h->vectors[VEC_Z] : x;
    return h->m.kind ? hosted_precondition(h, x, h->vectors[VEC_Z], error) : GT_OK;
}

static gt_status build_basis(gmres *g, rotations *r, gt_error *error) {
    hosted *h = &g->hosted;
    backend *s = &h->backend;
    GT_TRY(s->ops->combine(s, 1 / r->right[0], h->vectors[VEC_R], 0, g->basis, error));
    while (r->count < g->restart && h->state.iterations < h->state.max_iterations &&
           fabs(r->right[r->count]) > sqrt(h->state.aim)) {
        double *column = g->triangle + (int64_t)r->count * (g->restart + 1);
        const void *direction = NULL;
        GT_TRY(precondition(h, backend_vector(s, g->basis, r->count), &direction, error));
        gt_plan_stage(s->plan, "product");
        GT_TRY(
            s->ops->multiply(s, 1, direction, 0, backend_vector(s, g->basis, r->count + 1), error));
        gt_plan_stage(s->plan, "orthogonalisation");
        GT_TRY(backend_orthonormalise(s, g->basis, r->count + 1, column, error));
        h->state.iterations++;
        if (!rotate_in(r, column)) break;
    }
    return GT_OK;
}

/* Moves x and r by the best combination of the basis. */
static gt_status move(gmres *g, rotations *r, gt_error *error) {
    hosted *h = &g->hosted;
    backend *s = &h->backend;
    for (int64_t j = r->count - 1; j >= 0; j--) {
        const double *column = g->triangle + j * (g->restart + 1);
        r->right[j] /= column[j];
        for (int i = 0; i < j; i++) r->right[i] -= column[i] * r->right[j];
    }
    void *combined = backend_vector(s, g->basis, r->count);
    const void *direction = NULL;
    gt_plan_stage(s->plan, "update");
    GT_TRY(s->ops->combine(s, 0, NULL, 0, combined, error));
    GT_TRY(s->ops->expand(s, 1, g->basis, r->count, r->right, combined, error));
    GT_TRY(precondition(h, combined, &direction, error));
    gt_plan_stage(s->plan, "restart");
    GT_TRY(s->ops->combine(s, h->state.b_norm, direction, 1, h->vectors[VEC_LOW], error));
    return s->ops->multiply(s, -1, direction, 1, h->vectors[VEC_R], error);
}

static gt_status cycle(hosted *h, gt_error *error) {
    solver_state *state = &h->state;
    rotations r = {.count = 1};
    for (double residual = state->before, last = INFINITY;
         r.count > 0 && residual * residual > state->aim && residual < STALLED * last &&
         state->iterations < state->max_iterations;) {
        r = (rotations){.right = {last = residual}};
        GT_TRY(build_basis((gmres *)h, &r, error));
        if (r.count > 0) GT_TRY(move((gmres *)h, &r, error));
        GT_TRY(h->backend.ops->norm(&h->backend, h->vectors[VEC_R], &residual, error));
    }
    solver_end_cycle(state, r.count > 0 ? STOP_STAGNATED : STOP_BREAKDOWN);
    return GT_OK;
}

gt_status gmres_create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    gmres *g = gt_plan_state(plan);
    GT_TRY(hosted_create(plan, operands, error));
    g->hosted.cycle = cycle;
    g->restart = param_int(plan, "restart");
    GT_TRY(backend_alloc(&g->hosted.backend, g->restart + 1, &g->basis, error));
    return host_alloc(plan, (size_t)g->restart * (size_t)(g->restart + 1) * sizeof(double),
                      &g->triangle, error);
}
