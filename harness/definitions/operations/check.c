/* Holds every element of every output against the right answer. */
#include "harness/definitions/operations/operation.h"

#include "harness/library/core/dtype.h"
#include "harness/library/core/guarded.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct comparison {
    const char *name;
    const gt_operand *layout;
    const char *got, *want;
    size_t size; /* of an element */
    double root_mean_square, tolerance;
} comparison;

static bool has_same_bits(const comparison *c, int64_t i) {
    return memcmp(c->got + (size_t)i * c->size, c->want + (size_t)i * c->size, c->size) == 0;
}

/* Never NaN: that, and any difference from an infinity or from nothing but zeros, is infinite. */
static inline double error_at(const comparison *c, int64_t i) {
    const gt_dtype dtype = c->layout->dtype;
    const int parts = 1 + gt_dtype_is_complex(dtype);
    double distance = 0, size = 0;
    for (int part = 0; part < parts; part++) {
        const double got = element_at(c->got, dtype, i * parts + part),
                     want = element_at(c->want, dtype, i * parts + part),
                     gap = got == want ? 0 : fabs(got - want);
        distance = part ? hypot(distance, gap) : gap;
        size = part ? hypot(size, want) : fabs(want);
    }
    /* Integers past 2^53 can differ and still be the same double. */
    if (distance == 0 && c->size == sizeof(int64_t) && dtype_is_integer(dtype))
        distance = !has_same_bits(c, i);
    if (distance == 0) return 0;
    const double relative = (distance / 2) / (size / 2 + c->root_mean_square / 2);
    return relative > 0 && isfinite(size) ? relative : INFINITY;
}

typedef struct number_text {
    char text[64];
} number_text;

static number_text say_element(const comparison *c, const char *values, int64_t i) {
    const gt_dtype dtype = c->layout->dtype;
    const int digits = dtype == GT_F64 || dtype == GT_C128 || dtype_is_integer(dtype) ? 17 : 9;
    number_text out;
    int64_t whole = 0;
    if (dtype == GT_I64 || dtype == GT_U64) {
        memcpy(&whole, values + (size_t)i * c->size, sizeof whole);
        snprintf(out.text, sizeof out.text, dtype == GT_I64 ? "%" PRId64 : "%" PRIu64, whole);
    } else if (gt_dtype_is_complex(dtype)) {
        snprintf(out.text, sizeof out.text, "%.*g%+.*gi", digits, element_at(values, dtype, 2 * i),
                 digits, element_at(values, dtype, 2 * i + 1));
    } else {
        const double number = element_at(values, dtype, i);
        snprintf(out.text, sizeof out.text, "%.*g", digits, isnan(number) ? NAN : number);
    }
    return out;
}

static bool holds_poison(const comparison *c, int64_t i) {
    const unsigned char *bytes = (const unsigned char *)c->got + (size_t)i * c->size;
    const bool is_poison =
        bytes[0] == POISON || (bytes[0] == OTHER_POISON && dtype_is_integer(c->layout->dtype));
    return is_poison && memcmp(bytes, bytes + 1, c->size - 1) == 0;
}

/* The candidate is wrong if it has the same fault there, and otherwise cannot be judged. */
static gt_status blame_reference(const comparison *c, const answer_key *answers, int64_t i,
                                 gt_error *error) {
    const bool is_integer = dtype_is_integer(c->layout->dtype),
               has_it_too = has_same_bits(c, i) || holds_poison(c, i);
    return GT_FAIL(error, has_it_too ? GT_WRONG : GT_FAILED,
                   "%s%s%s%s%s %s: it was never written, or was read first and needs `zeros`%s",
                   has_it_too ? "" : "it cannot be checked, since from the reference, ",
                   has_it_too ? "" : answers->judge, has_it_too ? "" : ", ", c->name,
                   say_index(c->layout, i).text, is_integer ? "changes from run to run" : "is NaN",
                   is_integer ? "" : ", or an input is too short or needs another fill");
}

static gt_status compare(const comparison *c, double *largest, gt_error *error) {
    const int64_t count = operand_elements(c->layout);
    int64_t first = count, wrong = 0;
    double worst = 0;
#pragma omp parallel for if (count > 1 << 16) reduction(max : worst) reduction(min : first) reduction(+ : wrong)
    for (int64_t i = 0; i < count; i++) {
        const double relative = error_at(c, i);
        if (relative > worst) worst = relative;
        if (relative <= c->tolerance) continue;
        if (i < first) first = i;
        wrong++;
    }
    *largest = worst;
    if (wrong == 0) return GT_OK;
    return GT_FAIL(error, GT_WRONG,
                   "%s%s is %s%s, and should be %s; %" PRId64 " of %" PRId64
                   " elements miss the tolerance of %g",
                   c->name, say_index(c->layout, first).text, say_element(c, c->got, first).text,
                   holds_poison(c, first) ? " (it was never written)" : "",
                   say_element(c, c->want, first).text, wrong, count, c->tolerance);
}

static void add_notes(const defined_op *d, const answer_key *answers, gt_verdict *verdict) {
    if (!d->reference && answers->judge[0])
        snprintf(verdict->warning, sizeof verdict->warning,
                 "no reference is named, so the answers were only compared with that of %s",
                 answers->judge);
    for (int i = 0; i < d->count && verdict->warning[0]; i++)
        if (d->operands[i].expected)
            snprintf(verdict->warning, sizeof verdict->warning,
                     "expect needs a file for every input, so the answers were only compared with "
                     "that of %s",
                     answers->judge);
}

gt_expected answer_expected(const gt_problem *problem, const void *reference, int operand) {
    const defined_op *d = gt_case_op(problem->spec)->context;
    const answer_key *answers = reference;
    const double given = d->operands[operand].tolerance;
    return (gt_expected){answers->outputs[operand].unwritten < 0 ? answers->outputs[operand].values
                                                                 : NULL,
                         answers->outputs[operand].root_mean_square,
                         isnan(given) ? dtype_tolerance(problem->operands[operand].dtype) : given};
}

/* The verdict is that of the output which comes nearest to its tolerance. */
gt_status answer_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                       gt_verdict *verdict, gt_error *error) {
    const defined_op *d = gt_case_op(problem->spec)->context;
    const answer_key *answers = reference;
    double nearest = -1;
    for (int i = 0; i < d->count; i++) {
        if (!role_is_written(d->ports[i].role)) continue;
        const gt_expected want = answer_expected(problem, reference, i);
        const comparison c = {d->ports[i].name,
                              &operands[i],
                              operands[i].data[GT_VALUES],
                              answers->outputs[i].values,
                              gt_dtype_size(operands[i].dtype),
                              want.floor,
                              want.tolerance};
        double largest = 0;
        if (answers->outputs[i].unwritten >= 0)
            return blame_reference(&c, answers, answers->outputs[i].unwritten, error);
        const gt_status status = compare(&c, &largest, error);
        const double share = largest == 0 ? 0 : largest / c.tolerance;
        if (share > nearest) {
            nearest = share;
            verdict->error = largest;
            verdict->tolerance = c.tolerance;
        }
        GT_TRY(status);
    }
    add_notes(d, answers, verdict);
    return GT_OK;
}
