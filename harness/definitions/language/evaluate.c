#include "harness/definitions/language/expression.h"

#include "harness/definitions/language/c_types.h"

#include <math.h>
#include <string.h>

static scalar fault(const char *why) { return (scalar){FAULT, .word = why}; }

#define BY_ZERO fault("has a division by zero; rule that out with a `require`, or a `?:`")
#define OVERFLOW fault("overflows 64 bits; to compute with doubles, write one number as 1.0")
#define ON_WORD fault("computes with a word, which can only be compared, or given to sizeof")

static scalar checked_real(double real) {
    return isfinite(real) ? real_scalar(real) : fault("is not a finite number");
}

static scalar size_of(scalar type) {
    const c_type named = c_type_named(type.kind == WORD ? type.word : "");
    return named.dtype == GT_UNKNOWN_DTYPE
               ? fault("takes the size of something that is no type")
               : whole_scalar((int64_t)gt_dtype_size(named.dtype) * named.lanes);
}

static scalar apply_to_one(opcode code, scalar a) {
    if (a.kind == FAULT) return a;
    if (code == OP_SIZEOF) return size_of(a);
    if (a.kind == WORD) return ON_WORD;
    const double real = scalar_real(a);
    if (code == OP_NEGATE || (code == OP_ABS && real < 0))
        return a.kind == REAL         ? real_scalar(-real)
               : a.whole == INT64_MIN ? OVERFLOW
                                      : whole_scalar(-a.whole);
    switch (code) {
    case OP_NOT:
        return whole_scalar(real == 0);
    case OP_COMPLEMENT:
        return a.kind == WHOLE ? whole_scalar(~a.whole) : fault("applies ~ to a real number");
    case OP_TO_WHOLE:
        return a.kind == WHOLE ? a : fabs(real) < 0x1p63 ? whole_scalar((int64_t)real) : OVERFLOW;
    case OP_TO_REAL:
        return real_scalar(real);
    case OP_CEIL:
        return real_scalar(ceil(real));
    case OP_FLOOR:
        return real_scalar(floor(real));
    case OP_SQRT:
        return checked_real(sqrt(real));
    case OP_LOG2:
        return checked_real(log2(real));
    default:
        return a;
    }
}

static scalar divide(opcode code, int64_t a, int64_t b) {
    if (b == 0) return BY_ZERO;
    if (a == INT64_MIN && b == -1) return OVERFLOW;
    if (code == OP_REMAINDER) return whole_scalar(a % b);
    return whole_scalar(a / b + (code == OP_CEIL_DIV && a % b != 0 && (a < 0) == (b < 0)));
}

static scalar apply_to_wholes(opcode code, int64_t a, int64_t b) {
    __int128 wide = 0;
    if ((code == OP_SHIFT_LEFT || code == OP_SHIFT_RIGHT) && (b < 0 || b > 63))
        return fault("shifts by less than 0 or more than 63 bits");
    switch (code) {
    case OP_ADD:
        wide = (__int128)a + b;
        break;
    case OP_SUBTRACT:
        wide = (__int128)a - b;
        break;
    case OP_MULTIPLY:
        wide = (__int128)a * b;
        break;
    case OP_SHIFT_LEFT:
        wide = a * ((__int128)1 << b);
        break;
    case OP_SHIFT_RIGHT:
        return whole_scalar(a >> b);
    case OP_BIT_AND:
        return whole_scalar(a & b);
    case OP_BIT_OR:
        return whole_scalar(a | b);
    case OP_BIT_XOR:
        return whole_scalar(a ^ b);
    case OP_MIN:
        return whole_scalar(a < b ? a : b);
    case OP_MAX:
        return whole_scalar(a > b ? a : b);
    default:
        return divide(code, a, b);
    }
    return wide < INT64_MIN || wide > INT64_MAX ? OVERFLOW : whole_scalar((int64_t)wide);
}

static scalar apply_to_reals(opcode code, double a, double b) {
    switch (code) {
    case OP_ADD:
        return checked_real(a + b);
    case OP_SUBTRACT:
        return checked_real(a - b);
    case OP_MULTIPLY:
        return checked_real(a * b);
    case OP_DIVIDE:
        return b == 0 ? BY_ZERO : checked_real(a / b);
    case OP_MIN:
        return real_scalar(fmin(a, b));
    case OP_MAX:
        return real_scalar(fmax(a, b));
    case OP_POW:
        return checked_real(pow(a, b));
    default:
        return fault("gives a real number to an operation on whole ones; cast it with (int)");
    }
}

/* A long double holds any whole number and any double. */
static scalar compare(opcode code, scalar a, scalar b) {
    const long double left = a.kind == WHOLE ? (long double)a.whole : a.real,
                      right = b.kind == WHOLE ? (long double)b.whole : b.real;
    return whole_scalar(left < right ? code == OP_LESS || code == OP_AT_MOST || code == OP_UNEQUAL
                        : left > right
                            ? code == OP_GREATER || code == OP_AT_LEAST || code == OP_UNEQUAL
                            : code == OP_EQUAL || code == OP_AT_MOST || code == OP_AT_LEAST);
}

static scalar truth_of(scalar a) {
    return a.kind == FAULT ? a : a.kind == WORD ? ON_WORD : whole_scalar(scalar_real(a) != 0);
}

static scalar apply_to_two(opcode code, scalar a, scalar b) {
    if (code == OP_AND || code == OP_OR) {
        a = truth_of(a);
        return a.kind == FAULT || a.whole == (code == OP_OR) ? a : truth_of(b);
    }
    if (a.kind == FAULT || b.kind == FAULT) return a.kind == FAULT ? a : b;
    if (a.kind == WORD || b.kind == WORD) {
        const bool is_same = a.kind == b.kind && strcmp(a.word, b.word) == 0;
        return code == OP_EQUAL || code == OP_UNEQUAL ? whole_scalar(is_same == (code == OP_EQUAL))
                                                      : ON_WORD;
    }
    if (code >= OP_LESS && code <= OP_UNEQUAL) return compare(code, a, b);
    return a.kind == WHOLE && b.kind == WHOLE && code != OP_POW
               ? apply_to_wholes(code, a.whole, b.whole)
               : apply_to_reals(code, scalar_real(a), scalar_real(b));
}

/* As in C, the result is real if either choice is. */
static scalar choose(scalar condition, scalar a, scalar b) {
    condition = truth_of(condition);
    const scalar chosen = condition.kind == FAULT ? condition : condition.whole ? a : b;
    return chosen.kind == WHOLE && (a.kind == REAL || b.kind == REAL)
               ? real_scalar(scalar_real(chosen))
               : chosen;
}

scalar expression_value(const expression *e, const scalar *slots) {
    scalar stack[DEEPEST_STACK + 1], *top = stack;
    *top = fault("is empty");
    for (const instruction *next = e->code; next < e->code + e->length; next++) {
        const int operands = opcode_operands(next->code);
        if (top - stack < operands) break;
        top += 1 - operands;
        if (operands == 0)
            *top = next->code == OP_CONSTANT ? next->constant : slots[next->slot];
        else if (operands == 1)
            *top = apply_to_one(next->code, top[0]);
        else
            *top = operands == 2 ? apply_to_two(next->code, top[0], top[1])
                                 : choose(top[0], top[1], top[2]);
        if (top->kind == FAULT && !top->culprit) top->culprit = next->from;
    }
    return *top;
}

bool expression_reads(const expression *e, int first, int end) {
    for (const instruction *next = e->code; next < e->code + e->length; next++)
        if (next->code == OP_VARIABLE && next->slot >= first && next->slot < end) return true;
    return false;
}

gt_status expression_any(const expression *e, const scalar *slots, scalar *out, gt_error *error) {
    *out = expression_value(e, slots);
    if (out->kind != FAULT) return GT_OK;
    if (out->culprit) e = out->culprit;
    return GT_FAIL(error, GT_INVALID, "%s: '%.200s' %s", e->origin, e->text, out->word);
}

gt_status expression_number(const expression *e, const scalar *slots, scalar *out,
                            gt_error *error) {
    GT_TRY(expression_any(e, slots, out, error));
    if (out->kind != WORD) return GT_OK;
    return GT_FAIL(error, GT_INVALID, "%s: '%.200s' is the word %s, where a number is needed",
                   e->origin, e->text, out->word);
}

gt_status expression_whole(const expression *e, const scalar *slots, int64_t *out,
                           gt_error *error) {
    scalar number;
    GT_TRY(expression_number(e, slots, &number, error));
    if (number.kind == REAL && (number.real != floor(number.real) || fabs(number.real) >= 0x1p63))
        return GT_FAIL(error, GT_INVALID,
                       "%s: '%.200s' is %g, where a whole number is needed; use ceil_div, or cast "
                       "it with (int)",
                       e->origin, e->text, number.real);
    *out = number.kind == WHOLE ? number.whole : (int64_t)number.real;
    return GT_OK;
}
