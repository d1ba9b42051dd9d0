/* Preconditioned conjugate gradients: one product and two reductions an iteration. */
#include "variants/solve/krylov/cg.h"

/* Preconditions r, and gives {r . z, r . r}. */
static gt_status measure(krylov *k, const void *r, const void **z, double dots[2],
                         gt_error *error) {
    GT_TRY(krylov_precondition(k, r, k->vectors[3], z, error));
    GT_TRY(k->space->dots(k, *z == r ? 1 : 2, (dot_pair[]){{r, *z}, {r, r}}, dots, error));
    if (*z == r) dots[1] = dots[0];
    return GT_OK;
}

static gt_status cycle(krylov *k, double aim, solver_stop *stop, gt_error *error) {
    const krylov_space *space = k->space;
    void *r = k->vectors[0], *p = k->vectors[1], *q = k->vectors[2];
    const void *z = NULL;
    double dots[2], beta = 0;
    GT_TRY(measure(k, r, &z, dots, error));
    while (k->iterations < k->max_iterations) {
        const double rho = dots[0];
        double curvature = 0;
        GT_TRY(space->combine(k, 1, z, beta, p, error));
        GT_TRY(space->multiply(k, p, q, error));
        GT_TRY(space->dots(k, 1, &(dot_pair){p, q}, &curvature, error));
        const double alpha = rho / curvature;
        *stop = STOP_BREAKDOWN;
        if (!krylov_step_is_usable(k, alpha)) return GT_OK;

        GT_TRY(space->combine(k, alpha * k->b_norm, p, 1, k->x, error));
        GT_TRY(space->combine(k, -alpha, q, 1, r, error));
        GT_TRY(measure(k, r, &z, dots, error));
        k->iterations++;
        *stop = STOP_STAGNATED;
        if (dots[1] <= aim * aim) return GT_OK;
        beta = dots[0] / rho;
    }
    *stop = STOP_LIMIT;
    return GT_OK;
}

const krylov_method cg_method = {
    .needs_symmetry = true, .vectors = 3, .preconditioned_vectors = 4, .cycle = cycle};
