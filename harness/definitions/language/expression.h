/* C's expressions, on 64-bit integers, doubles and words, compiled to postfix code. */
#pragma once

#include "harness/definitions/language/ini.h"

#include <stdint.h>

enum {
    DEEPEST_NESTING = 64,
    LONGEST_EXPRESSION = 4096 /* in operations, with each `let` written out */
};

typedef struct expression expression;

/* A fault, such as a division by zero, is a value too. So `&&`, `||` and `?:` can ignore one in an
 * operand that C would not evaluate. */
typedef enum scalar_kind { WHOLE, REAL, WORD, FAULT } scalar_kind;

typedef struct scalar {
    scalar_kind kind;
    union {
        int64_t whole;
        double real;
        const char *word; /* for a fault, what is wrong */
    };
    const expression *culprit; /* of a fault */
} scalar;

static inline scalar whole_scalar(int64_t whole) { return (scalar){WHOLE, .whole = whole}; }
static inline scalar real_scalar(double real) { return (scalar){REAL, .real = real}; }
static inline double scalar_real(scalar v) { return v.kind == WHOLE ? (double)v.whole : v.real; }

/* A number as C writes it, true or false; or else a word. */
scalar scalar_of_text(const char *text);

/* A name stands for a variable's slot, for another expression, or for a constant. */
typedef struct scope {
    const char *name;
    const char *origin; /* NULL for one that the config did not define */
    int slot;           /* or -1 */
    const expression *meaning;
    scalar constant;
    const struct scope *outer; /* the names before it */
} scope;

/* Adds a name to the front of `*names`. */
gt_status scope_add(pool *memory, const scope **names, scope added, gt_error *error);
const scope *scope_find(const scope *names, const char *name, size_t length);

typedef enum opcode {
    OP_CONSTANT,
    OP_VARIABLE,
    /* With one operand. */
    OP_PLUS,
    OP_NEGATE,
    OP_NOT,
    OP_COMPLEMENT,
    OP_TO_WHOLE,
    OP_TO_REAL,
    OP_SIZEOF,
    OP_ABS,
    OP_CEIL,
    OP_FLOOR,
    OP_SQRT,
    OP_LOG2,
    /* With two. */
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MIN,
    OP_MAX,
    OP_POW,
    OP_LESS,
    OP_AT_MOST,
    OP_GREATER,
    OP_AT_LEAST,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_AND,
    OP_OR,
    /* With two whole numbers. */
    OP_REMAINDER,
    OP_CEIL_DIV,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_CHOOSE
} opcode;

static inline int opcode_operands(opcode code) {
    return (code >= OP_PLUS) + (code >= OP_ADD) + (code == OP_CHOOSE);
}

typedef struct instruction {
    opcode code;
    int slot;
    scalar constant;
    const expression *from; /* which differs from its own within a `let` */
} instruction;

enum { DEEPEST_STACK = 8 * DEEPEST_NESTING };

struct expression {
    const char *text, *origin;
    const instruction *code;
    int length;
};

/* The message lacks the origin, which is kept for faults. */
gt_status expression_parse(pool *memory, const char *text, const char *origin, const scope *names,
                           const expression **out, gt_error *error);

/* Whether it reads a slot from `first` up to `end`. */
bool expression_reads(const expression *e, int first, int end);

/* Only the slots that it reads need values. */
scalar expression_value(const expression *e, const scalar *slots);

/* Each gives GT_INVALID, with the origin, for a fault or a value of another kind. A real that is
 * whole counts as whole. */
gt_status expression_any(const expression *e, const scalar *slots, scalar *out, gt_error *error);
gt_status expression_number(const expression *e, const scalar *slots, scalar *out, gt_error *error);
gt_status expression_whole(const expression *e, const scalar *slots, int64_t *out, gt_error *error);
