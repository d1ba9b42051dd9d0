/* Forms are recomputed in long double from the matrices as given, with no packing. Errors are
 * relative to |Q| |w|^2. A seeded sample of vectors, or all of them, is checked against every
 * matrix. Every other vector still has one value checked: its maximum at the index it names, or one
 * of its row. */
#include "variants/quadform/check.h"

#include <gputune/random.h>

#include "variants/common/complex_fp64.h"
#include "variants/quadform/quadform.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The sample takes about this many multiply-adds and stores at most this many values, but is never
 * under the fewest vectors. */
static const double SAMPLE_WORK = 2e9, SAMPLE_VALUES = 1 << 24, FEWEST_SAMPLED = 32;

/* The matrices' norms, and then a row of the table for each sampled vector. */
typedef struct expected {
    int64_t sampled;
    uint64_t key;
    long double largest; /* |Q| |w|^2 */
    double numbers[];
} expected;

static int64_t sample_size(const forms *f) {
    const double each = (double)f->matrices * f->d * f->d * (forms_are_complex(f) ? 2 : 1);
    return (int64_t)fmin(
        (double)f->vectors,
        fmax(FEWEST_SAMPLED, fmin(SAMPLE_WORK / each, SAMPLE_VALUES / (double)f->matrices)));
}

/* One from each of `sampled` equal runs. The last is always the last vector, which ends a ragged
 * tile. */
static int64_t sampled_vector(const forms *f, const expected *known, int64_t i) {
    const int64_t first = i * f->vectors / known->sampled,
                  end = (i + 1) * f->vectors / known->sampled;
    return end == f->vectors ? end - 1
                             : first + (int64_t)(gt_random_bits(known->key, (uint64_t)i) %
                                                 (uint64_t)(end - first));
}

double quadform_reference_bytes(const gt_operand *operands) {
    const forms f = forms_of(operands);
    return sizeof(expected) + (double)(sample_size(&f) + 1) * (double)f.matrices * sizeof(double);
}

/* A vector, as the weights that multiply the reals of a matrix. */
typedef struct outer_product {
    int64_t count;
    long double squares, weights[2 * LARGEST_D * LARGEST_D];
} outer_product;

static void take_outer_product(const gt_operand *w, int64_t vector, outer_product *out) {
    const int64_t d = w->shape[1];
    long double *weight = out->weights;
    out->squares = 0;
    for (int i = 0; i < d; i++) {
        const long double a = creal(fp64_at(w, vector * d + i)),
                          b = cimag(fp64_at(w, vector * d + i));
        out->squares += a * a + b * b;
        for (int j = 0; j < d; j++) {
            const complex_fp64 other = fp64_at(w, vector * d + j);
            *weight++ = a * creal(other) + b * cimag(other);
            if (gt_dtype_is_complex(w->dtype)) *weight++ = b * creal(other) - a * cimag(other);
        }
    }
    out->count = weight - out->weights;
}

static int64_t reals_in_member(const gt_operand *operand) {
    return operand->strides[0] * (gt_dtype_is_complex(operand->dtype) ? 2 : 1);
}

static double form_of(const gt_operand *q, int64_t matrix, const outer_product *outer) {
    const int64_t count = outer->count;
    const bool single = gt_dtype_is_single(q->dtype);
    const void *values = member(q, matrix);
    long double even = 0,
                odd = count % 2 ? outer->weights[count - 1] * gt_real_at(values, single, count - 1)
                                : 0;
    for (int64_t i = 0; i + 1 < count; i += 2) {
        even += outer->weights[i] * gt_real_at(values, single, i);
        odd += outer->weights[i + 1] * gt_real_at(values, single, i + 1);
    }
    return (double)(even + odd);
}

static long double norm_of(const gt_operand *operand, int64_t i) {
    long double squares = 0;
    for (int64_t k = 0; k < reals_in_member(operand); k++) {
        const long double value =
            gt_real_at(member(operand, i), gt_dtype_is_single(operand->dtype), k);
        squares += value * value;
    }
    return sqrtl(squares);
}

gt_status quadform_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                             int round, void **out, gt_error *error) {
    (void)problem;
    const gt_operand *q = &operands[QUADFORM_Q], *w = &operands[QUADFORM_W];
    const forms f = forms_of(operands);
    expected *known = *out = malloc((size_t)quadform_reference_bytes(operands));
    if (!known) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    *known =
        (expected){.sampled = sample_size(&f), .key = gt_random_bits(seed, 3 + (uint64_t)round)};
    long double largest_q = 0, largest_w = 0;
#pragma omp parallel for reduction(max : largest_q) if (f.matrices > 256)
    for (int64_t matrix = 0; matrix < f.matrices; matrix++) {
        const long double norm = norm_of(q, matrix);
        known->numbers[matrix] = (double)fminl(norm, DBL_MAX); /* which only makes it stricter */
        largest_q = fmaxl(largest_q, norm);
    }
    for (int64_t vector = 0; vector < f.vectors; vector++)
        largest_w = fmaxl(largest_w, norm_of(w, vector));
    known->largest = largest_q * largest_w * largest_w;
    if (!(known->largest <= (gt_dtype_is_single(q->dtype) ? FLT_MAX : DBL_MAX)))
        return GT_FAIL(error, GT_INVALID,
                       "|Q| |w|^2 reaches %.2Lg, which overflows %s: scale the inputs",
                       known->largest, gt_dtype_name(q->dtype));
#pragma omp parallel for schedule(dynamic)
    for (int64_t i = 0; i < known->sampled; i++) {
        outer_product outer;
        take_outer_product(w, sampled_vector(&f, known, i), &outer);
        for (int64_t matrix = 0; matrix < f.matrices; matrix++)
            known->numbers[(i + 1) * f.matrices + matrix] = form_of(q, matrix, &outer);
    }
    return GT_OK;
}

typedef struct judge {
    const gt_operand *operands;
    forms f;
    const expected *known;
    double tolerance, floor; /* under which a form may underflow */
} judge;

/* A NaN counts as an infinite error. */
static double relative(const judge *j, double miss, double norm_of_q, long double squares) {
    return isnan(miss) ? INFINITY : (double)(fabs(miss) / fmaxl(norm_of_q * squares, j->floor));
}

static double value_at(const judge *j, int64_t at) {
    return gt_real_at(j->f.values, gt_dtype_is_single(j->operands->dtype), at);
}

static double error_of_one_value(const judge *j, int64_t vector) {
    const forms *f = &j->f;
    const int64_t matrix =
        f->wants_table
            ? (int64_t)(gt_random_bits(j->known->key + 1, (uint64_t)vector) % (uint64_t)f->matrices)
            : f->index[vector];
    outer_product outer;
    take_outer_product(&j->operands[QUADFORM_W], vector, &outer);
    const double miss = value_at(j, f->wants_table ? vector * f->matrices + matrix : vector) -
                        form_of(&j->operands[QUADFORM_Q], matrix, &outer);
    return relative(j, miss, j->known->numbers[matrix], outer.squares);
}

/* Of a whole row of the table, or of the choice of a maximum. */
static double error_of_row(const judge *j, int64_t vector, const double *truths) {
    const forms *f = &j->f;
    const double *norms = j->known->numbers;
    const long double size = norm_of(&j->operands[QUADFORM_W], vector);
    double worst = 0;
    int64_t best = 0;
    for (int64_t matrix = 0; matrix < f->matrices; matrix++) {
        if (f->wants_table)
            worst =
                fmax(worst, relative(j, value_at(j, vector * f->matrices + matrix) - truths[matrix],
                                     norms[matrix], size * size));
        if (truths[matrix] > truths[best]) best = matrix;
    }
    if (f->wants_table) return worst;
    return relative(j, truths[best] - truths[f->index[vector]],
                    fmax(norms[best], norms[f->index[vector]]), size * size);
}

/* An earlier matrix that is the same, or any at all if the vector is zero, ties in any arithmetic.
 */
static gt_status must_name_the_first(const judge *j, int64_t vector, const double *truths,
                                     gt_error *error) {
    const gt_operand *q = &j->operands[QUADFORM_Q];
    const int32_t named = j->f.index[vector];
    const bool is_zero = norm_of(&j->operands[QUADFORM_W], vector) == 0;
    for (int32_t matrix = 0; matrix < named; matrix++)
        if (truths[matrix] == truths[named] &&
            (is_zero ||
             memcmp(member(q, matrix), member(q, named), matrix_bytes(batch_of(q))) == 0))
            return GT_FAIL(error, GT_WRONG,
                           "vector %" PRId64 " names matrix %d, which ties exactly with matrix %d",
                           vector, named, matrix);
    return GT_OK;
}

gt_status quadform_check(const gt_problem *problem, const void *reference,
                         const gt_operand *operands, gt_verdict *verdict, gt_error *error) {
    (void)problem;
    const bool single = gt_dtype_is_single(operands->dtype);
    const double tolerance = single ? 1e-5 : 1e-13;
    const judge j = {operands, forms_of(operands), reference, tolerance,
                     (single ? FLT_MIN : DBL_MIN) / tolerance};
    const forms *f = &j.f;
    verdict->tolerance = j.tolerance;
    for (int64_t vector = 0; vector < f->vectors && !f->wants_table; vector++)
        if (f->index[vector] < 0 || f->index[vector] >= f->matrices)
            return GT_FAIL(error, GT_WRONG,
                           "vector %" PRId64 " has the index %d, which is no matrix", vector,
                           f->index[vector]);
    double worst = 0;
#pragma omp parallel for reduction(max : worst) if (f->vectors > 64)
    for (int64_t vector = 0; vector < f->vectors; vector++) {
        worst = fmax(worst, error_of_one_value(&j, vector));
        if (vector < j.known->sampled)
            worst = fmax(worst, error_of_row(&j, sampled_vector(f, j.known, vector),
                                             j.known->numbers + (vector + 1) * f->matrices));
        for (int64_t matrix = 0; matrix < f->matrices && f->wants_table; matrix++)
            if (!isfinite(value_at(&j, vector * f->matrices + matrix))) worst = INFINITY;
    }
    verdict->error = isinf(worst) ? NAN : worst;
    if (j.known->largest < j.floor)
        snprintf(verdict->warning, sizeof verdict->warning,
                 "every form is zero, or too small for %s to hold: scale the inputs",
                 gt_dtype_name(operands->dtype));
    for (int64_t i = 0; i < j.known->sampled && !f->wants_table; i++)
        GT_TRY(must_name_the_first(&j, sampled_vector(f, j.known, i),
                                   j.known->numbers + (i + 1) * f->matrices, error));
    if (j.known->sampled < f->vectors)
        snprintf(verdict->remark, sizeof verdict->remark,
                 "%" PRId64 " of the %" PRId64
                 " vectors were checked against every matrix, and the rest against one.",
                 j.known->sampled, f->vectors);
    return GT_OK;
}
