/* Krylov solvers driven from the host. A method is written once, over a space that does its vector
 * arithmetic; a variant pairs one method with one space. */
#ifndef VARIANTS_SOLVE_KRYLOV_KRYLOV_H
#define VARIANTS_SOLVE_KRYLOV_KRYLOV_H

#include "variants/solve/inspect.h"

enum { MOST_VECTORS = 7, MOST_DOTS = 2 };

typedef struct krylov krylov;

typedef struct dot_pair {
    const void *x, *y;
} dot_pair;

typedef struct krylov_space {
    size_t state_size;
    gt_status (*create)(krylov *k, gt_error *error);
    gt_status (*prepare)(krylov *k, gt_error *error);                          /* optional */
    gt_status (*multiply)(krylov *k, const void *x, void *y, gt_error *error); /* y = A x */
    gt_status (*jacobi)(krylov *k, const void *x, void *y, gt_error *error);   /* y = x / diag(A) */
    /* y = a x + b y. With b zero, y is not read; with a zero too, x is not. */
    gt_status (*combine)(krylov *k, double a, const void *x, double b, void *y, gt_error *error);
    /* Several at once, because each call may cost a wait for the device. */
    gt_status (*dots)(krylov *k, int count, const dot_pair *pairs, double *out, gt_error *error);
    gt_status (*norm)(krylov *k, const void *x, double *out,
                      gt_error *error); /* safe from overflow */
} krylov_space;

typedef struct krylov_method {
    bool needs_symmetry;
    int vectors, preconditioned_vectors; /* how many it needs, without and with a preconditioner */
    /* Iterates from the residual in vectors[0] until its recurrence falls to `aim`, which it
     * reports as STOP_STAGNATED: only the true residual can say converged. */
    gt_status (*cycle)(krylov *k, double aim, solver_stop *stop, gt_error *error);
} krylov_method;

/* A plan's state. The vectors are divided by b_norm, which keeps their products within a float's
 * range. */
struct krylov {
    const krylov_method *method;
    const krylov_space *space;
    void *space_state;
    gt_plan *plan;
    inspection inspection;
    gt_operand a;
    void *x, *vectors[MOST_VECTORS];
    double tolerance, b_norm;
    int iterations, max_iterations;
};

gt_status krylov_create(gt_plan *plan, const gt_operand *operands, const krylov_method *method,
                        const krylov_space *space, gt_error *error);
gt_step krylov_prepare, krylov_run;

/* Points *out at the preconditioned x: `scratch`, or x itself when there is no preconditioner. */
gt_status krylov_precondition(krylov *k, const void *x, void *scratch, const void **out,
                              gt_error *error);

/* False for a step of zero, or one that the dtype cannot hold. */
bool krylov_step_is_usable(const krylov *k, double step);

#define KRYLOV_STEPS                                                                               \
    .state_size = sizeof(krylov), .create = create, .prepare = krylov_prepare, .run = krylov_run

#endif
