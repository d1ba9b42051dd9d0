/* Packed n x n matrices on one side, in one precision. A dense method is written once over these
 * operations. */
#ifndef VARIANTS_EXPM_DENSE_ALGEBRA_H
#define VARIANTS_EXPM_DENSE_ALGEBRA_H

#include "kernels/exponential/square.h"
#include "variants/expm/expm.h"

enum { MOST_MATRICES = 7, MOST_SURVEYS = 4 };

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
    int products;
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
} approximant;

/* Ends a run: squares the approximant, and writes the outputs. */
gt_status algebra_finish(algebra *al, approximant x, const square_survey *of_a,
                         const gt_operand *operands, gt_error *error);

#endif
