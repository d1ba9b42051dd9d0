/* One time step in double-double: exp(h A) times a few vectors, by a Taylor or a Chebyshev series.
 * Taylor's needs terms in proportion to the norm. Chebyshev's needs them in proportion to its
 * square root, if the eigenvalues lie near the negative real axis, as they do in diffusion. */
#pragma once

#include "variants/expm/precise/double_double.h"
#include "variants/expm/precise/job.h"

enum { MOST_COLUMNS = MOST_PROBES + 1, MOST_CHEBYSHEV_TERMS = 1 << 19 };

typedef struct expansion {
    const gt_operand *a;
    int width; /* 2 or MOST_COLUMNS */
    bool is_chebyshev;
    double center, radius; /* the series is in A - center I; Chebyshev's in that over the radius */
    dd *term, *before, *sum; /* row-major, with `width` columns */
    dd *coefficients;        /* room for MOST_CHEBYSHEV_TERMS */
    double products;         /* so far */
} expansion;

typedef struct expansion_outcome {
    int terms; /* zero if the step is too long, because the series converges slowly or cancels */
    double cancellation; /* the size of all the terms over that of their sum */
    long double factor;
} expansion_outcome;

/* The longest step that there is room for, and about how many terms Chebyshev's takes for one. */
double expansion_longest_step(const expansion *s);
double expansion_chebyshev_terms(const expansion *s, double h);

/* Leaves exp(h A) x, divided by the outcome's factor, in the sum. */
expansion_outcome expansion_step(expansion *s, double h, const dd *x);

/* Leaves A x in the term. */
void expansion_multiply(expansion *s, const dd *x);
