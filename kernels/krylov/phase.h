/* A method is written once, as a list of phases and a rule that follows each. An engine runs them:
 * as library calls, as a kernel for each phase, or all in one kernel.
 *
 * A phase is what can be done in one pass over the rows, in this order: a product with A, updates,
 * the preconditioner, and sums. It never writes the vector that it multiplies. */
#pragma once

#include "kernels/krylov/iteration.h"

typedef enum vector_id {
    NO_VECTOR,
    VEC_B,
    VEC_X,
    VEC_LOW, /* the low part of x */
    VEC_R,
    VEC_Z,
    VEC_P,
    VEC_Q,
    VEC_Y,
    VEC_T,
    VEC_SHADOW,
    VECTOR_IDS
} vector_id;

/* Constants, and fields of solver_state. Wherever a factor is zero, its vector does not count. */
typedef enum factor_id { BY_ZERO, BY_ONE, BY_STEP, BY_BACK, BY_BETA } factor_id;

enum { MOST_UPDATES = 2, MOST_SUMS = 2 };

/* y = a x + b y */
typedef struct vector_update {
    factor_id a;
    vector_id x;
    factor_id b;
    vector_id y;
} vector_update;

typedef struct vector_pair {
    vector_id x, y;
} vector_pair;

typedef struct phase {
    vector_update product; /* y = A x + b y */
    int update_count, sum_count;
    vector_update updates[MOST_UPDATES];
    vector_pair preconditioned;  /* y = M x */
    vector_pair sums[MOST_SUMS]; /* x . y */
} phase;

KERNEL_CONSTANT phase empty_phase(void) {
#ifdef __cplusplus
    return {};
#else
    return (phase){0};
#endif
}

KERNEL_CONSTANT void phase_multiply(phase *p, vector_id x, factor_id b, vector_id y) {
    const vector_update product = {BY_ONE, x, b, y};
    p->product = product;
}

KERNEL_CONSTANT void phase_update(phase *p, factor_id a, vector_id x, factor_id b, vector_id y) {
    const vector_update update = {a, x, b, y};
    p->updates[p->update_count++] = update;
}

/* With no preconditioner a method names the same vector twice, and nothing is done. */
KERNEL_CONSTANT void phase_precondition(phase *p, vector_id x, vector_id y) {
    const vector_pair pair = {x, y};
    if (x != y) p->preconditioned = pair;
}

KERNEL_CONSTANT void phase_dot(phase *p, vector_id x, vector_id y) {
    const vector_pair pair = {x, y};
    p->sums[p->sum_count++] = pair;
}

KERNEL_INLINE double factor_of(const solver_state *s, factor_id id) {
    return id == BY_ZERO   ? 0
           : id == BY_ONE  ? 1
           : id == BY_STEP ? s->step
           : id == BY_BACK ? s->back
                           : s->beta;
}
