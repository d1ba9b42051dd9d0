/* Packed n x n matrices on the host or the device, in one precision. A dense method is written once
 * over these operations. */
#pragma once

#include "kernels/exponential/square.h"
#include "variants/expm/expm.h"

enum { MOST_MATRICES = 8, MOST_SURVEYS = 4 };

typedef enum precision { SINGLE, DOUBLE, EXTENDED } precision;

/* An f32 matrix may be worked on in FP64, which tensor cores make no slower. */
#define ARITHMETIC_PARAM(...)                                                                      \
    { "arithmetic", "the precision of the work", NAMES("f64", __VA_ARGS__) }

typedef struct term {
    long double factor;
    const void *matrix;
} term;

typedef struct algebra algebra;

typedef struct algebra_ops {
    gt_status (*create)(algebra *al, gt_error *error); /* optional */
    gt_status (*load)(algebra *al, const gt_operand *from, void *to, gt_error *error);
    gt_status (*store)(algebra *al, const void *from, const gt_operand *to, gt_error *error);
    /* c = factor a b + keep c; with `keep` zero, c is not read. */
    gt_status (*multiply)(algebra *al, double factor, const void *a, const void *b, double keep,
                          void *c, gt_error *error);
    /* out = identity I + up to MOST_TERMS terms, among which it may be. */
    gt_status (*add)(algebra *al, long double identity, int count, const term *terms, void *out,
                     gt_error *error);
    /* Of each matrix + identity I. Several at once, because a call may cost a wait for the device.
     */
    gt_status (*survey)(algebra *al, int count, void *const *matrices, double identity,
                        square_survey *out, gt_error *error);
    /* out = the magnitudes of the elements of matrix + identity I */
    gt_status (*magnitudes)(algebra *al, const void *matrix, double identity, void *out,
                            gt_error *error);
    gt_status (*frobenius)(algebra *al, const void *matrix, double *out, gt_error *error);
} algebra_ops;

struct algebra {
    const algebra_ops *ops;
    void *state;
    gt_plan *plan;
    int64_t n;
    precision precision;
    size_t matrix_bytes;
    double tolerance, roundoff;
    void *m[MOST_MATRICES]; /* the first is the result's own memory, where that has the precision */
    bool borrows_result;
    int matrices, products;
};

/* With room for `matrices`. Without an `arithmetic` parameter it works in the case's dtype. */
gt_status algebra_create(gt_plan *plan, const algebra_ops *ops, const gt_operand *operands,
                         int matrices, algebra *out, gt_error *error);

/* Starts a run: puts A in m[1], refuses it if it is not finite, and surveys it. */
gt_status algebra_begin(algebra *al, const gt_operand *operands, square_survey *of_a,
                        gt_error *error);

gt_status algebra_multiply(algebra *al, double factor, const void *a, const void *b, double keep,
                           void *c, gt_error *error);

/* Whether rounding, which each squaring doubles, comes near the tolerance. */
bool algebra_needs_care(const algebra *al, int squarings);

typedef struct approximant {
    void *at, *spare;
    int squarings;
    bool less_identity; /* which keeps the digits of entries that are small beside 1 */
    /* Of A, for the estimate of the error. The reach is about |A^k|^(1/k) for large k. */
    double reach, norm_of_square;
} approximant;

static inline void approximant_swap(approximant *x) {
    void *const spent = x->at;
    x->at = x->spare;
    x->spare = spent;
}

/* Squares it once. */
gt_status algebra_square(algebra *al, approximant *x, gt_error *error);

/* Puts the identity back in, if it is left out. */
gt_status algebra_make_whole(algebra *al, approximant *x, gt_error *error);

/* Ends a run: writes the outputs, from an approximant that has had its squarings. */
gt_status algebra_finish(algebra *al, approximant x, const square_survey *of_a,
                         const gt_operand *operands, gt_error *error);
