/* BiCGSTAB, preconditioned on the right so that its residual is that of the system itself:
 * two products and three reductions an iteration. */
#include "variants/solve/krylov/bicgstab.h"

enum { R, SHADOW, P, V, T, SCRATCH, COUNT };

/* Moves x along the preconditioned direction, and r along its image. */
static gt_status advance(krylov *k, double step, const void *direction, const void *image,
                         gt_error *error) {
    GT_TRY(k->space->combine(k, step * k->b_norm, direction, 1, k->x, error));
    return k->space->combine(k, -step, image, 1, k->vectors[R], error);
}

static gt_status cycle(krylov *k, double aim, solver_stop *stop, gt_error *error) {
    const krylov_space *space = k->space;
    void *r = k->vectors[R], *shadow = k->vectors[SHADOW], *p = k->vectors[P], *v = k->vectors[V],
         *t = k->vectors[T];
    const void *direction = NULL;
    double rho = 0, dots[2];
    GT_TRY(space->combine(k, 1, r, 0, shadow, error));
    GT_TRY(space->combine(k, 1, r, 0, p, error));
    GT_TRY(space->dots(k, 1, &(dot_pair){r, r}, &rho, error));
    *stop = STOP_BREAKDOWN;
    while (k->iterations < k->max_iterations) {
        GT_TRY(krylov_precondition(k, p, k->vectors[SCRATCH], &direction, error));
        GT_TRY(space->multiply(k, direction, v, error));
        GT_TRY(space->dots(k, 1, &(dot_pair){shadow, v}, dots, error));
        const double alpha = rho / dots[0];
        if (!krylov_step_is_usable(k, alpha)) return GT_OK;
        GT_TRY(advance(k, alpha, direction, v, error));
        k->iterations++;

        /* If that half step solved the system, omega is 0 / 0; the true residual then says
         * converged. */
        GT_TRY(krylov_precondition(k, r, k->vectors[SCRATCH], &direction, error));
        GT_TRY(space->multiply(k, direction, t, error));
        GT_TRY(space->dots(k, 2, (dot_pair[]){{t, r}, {t, t}}, dots, error));
        const double omega = dots[0] / dots[1];
        if (!krylov_step_is_usable(k, omega)) return GT_OK;
        GT_TRY(advance(k, omega, direction, t, error));

        GT_TRY(space->dots(k, 2, (dot_pair[]){{shadow, r}, {r, r}}, dots, error));
        if (dots[1] <= aim * aim) {
            *stop = STOP_STAGNATED;
            return GT_OK;
        }
        const double beta = dots[0] / rho * (alpha / omega);
        rho = dots[0];
        GT_TRY(space->combine(k, -omega, v, 1, p, error));
        GT_TRY(space->combine(k, 1, r, beta, p, error));
    }
    *stop = STOP_LIMIT;
    return GT_OK;
}

const krylov_method bicgstab_method = {
    .vectors = SCRATCH, .preconditioned_vectors = COUNT, .cycle = cycle};
