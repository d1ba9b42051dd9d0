/* Dijkstra's shunting yard: operands go straight to the code, and an operator waits until one that
 * binds less tightly comes. */
#include "harness/definitions/language/expression.h"

#include "harness/definitions/language/c_types.h"
#include "harness/library/core/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BRACKET, QUESTION, CONDITIONAL, UNARY = 13 }; /* among the precedences */

typedef struct symbol {
    const char *text;
    opcode code;
    int precedence;
} symbol;

/* The longer of two that start alike comes first. */
static const symbol binary_operators[] = {{"||", OP_OR, 3},
                                          {"&&", OP_AND, 4},
                                          {"==", OP_EQUAL, 8},
                                          {"!=", OP_UNEQUAL, 8},
                                          {"<=", OP_AT_MOST, 9},
                                          {">=", OP_AT_LEAST, 9},
                                          {"<<", OP_SHIFT_LEFT, 10},
                                          {">>", OP_SHIFT_RIGHT, 10},
                                          {"|", OP_BIT_OR, 5},
                                          {"^", OP_BIT_XOR, 6},
                                          {"&", OP_BIT_AND, 7},
                                          {"<", OP_LESS, 9},
                                          {">", OP_GREATER, 9},
                                          {"+", OP_ADD, 11},
                                          {"-", OP_SUBTRACT, 11},
                                          {"*", OP_MULTIPLY, 12},
                                          {"/", OP_DIVIDE, 12},
                                          {"%", OP_REMAINDER, 12},
                                          {0}};
static const symbol unary_operators[] = {{"+", OP_PLUS, UNARY},
                                         {"-", OP_NEGATE, UNARY},
                                         {"!", OP_NOT, UNARY},
                                         {"~", OP_COMPLEMENT, UNARY},
                                         {0}};
static const symbol functions[] = {{"min", OP_MIN, BRACKET},
                                   {"max", OP_MAX, BRACKET},
                                   {"ceil_div", OP_CEIL_DIV, BRACKET},
                                   {"sizeof", OP_SIZEOF, BRACKET},
                                   {"abs", OP_ABS, BRACKET},
                                   {"ceil", OP_CEIL, BRACKET},
                                   {"floor", OP_FLOOR, BRACKET},
                                   {"sqrt", OP_SQRT, BRACKET},
                                   {"log2", OP_LOG2, BRACKET},
                                   {"pow", OP_POW, BRACKET},
                                   {0}};

typedef struct waiting {
    symbol what; /* a plain bracket has no text */
    int commas;
} waiting;

typedef struct parser {
    pool *memory;
    const char *at;
    const scope *names;
    const expression *result;
    instruction code[LONGEST_EXPRESSION];
    waiting stack[DEEPEST_STACK];
    int length, waiting_count, brackets;
    int values; /* that the code so far leaves */
    bool wants_operand;
    gt_error *error;
} parser;

gt_status scope_add(pool *memory, const scope **names, scope added, gt_error *error) {
    scope *node = NULL;
    GT_TRY(pool_alloc(memory, sizeof *node, &node, error));
    *node = added;
    node->outer = *names;
    *names = node;
    return GT_OK;
}

const scope *scope_find(const scope *names, const char *name, size_t length) {
    while (names && (strncmp(names->name, name, length) != 0 || names->name[length]))
        names = names->outer;
    return names;
}

/* False if it is no number, or one that is out of range. */
static bool read_number(const char *text, size_t length, scalar *out) {
    char copy[64], *end = NULL;
    if (length == 0 || length >= sizeof copy) return false;
    memcpy(copy, text, length);
    copy[length] = '\0';
    errno = 0;
    *out = whole_scalar(strtoll(copy, &end, 0));
    if (end > copy && !end[strspn(end, "uUlL")]) return errno == 0;
    if (strchr("fF", copy[length - 1])) copy[length - 1] = '\0';
    *out = real_scalar(0);
    return strpbrk(copy, ".eE") && gt_text_number(copy, &out->real) && isfinite(out->real);
}

scalar scalar_of_text(const char *text) {
    scalar number;
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0) return whole_scalar(*text == 't');
    return read_number(text, strlen(text), &number) ? number : (scalar){WORD, .word = text};
}

static gt_status too_deep(const parser *p) {
    return GT_FAIL(p->error, GT_INVALID, "an expression may nest up to %d deep", DEEPEST_NESTING);
}

static gt_status emit(parser *p, instruction next) {
    if (p->length == LONGEST_EXPRESSION)
        return GT_FAIL(p->error, GT_INVALID,
                       "an expression may have up to %d operations, with each `let` written out",
                       LONGEST_EXPRESSION);
    p->values += 1 - opcode_operands(next.code);
    if (!next.from) next.from = p->result;
    p->code[p->length++] = next;
    return p->values > DEEPEST_STACK ? too_deep(p) : GT_OK;
}

static gt_status emit_constant(parser *p, scalar constant, size_t length) {
    p->at += length;
    p->wants_operand = false;
    return emit(p, (instruction){.code = OP_CONSTANT, .constant = constant});
}

static gt_status hold(parser *p, symbol what, size_t length) {
    p->brackets += what.precedence == BRACKET;
    if (p->waiting_count == DEEPEST_STACK || p->brackets > DEEPEST_NESTING) return too_deep(p);
    p->stack[p->waiting_count++] = (waiting){what, 0};
    p->at += length;
    p->wants_operand = true;
    return GT_OK;
}

static waiting *top_of(parser *p) {
    return p->waiting_count ? &p->stack[p->waiting_count - 1] : NULL;
}

/* Emits the operators that wait with at least this precedence. */
static gt_status release(parser *p, int precedence) {
    while (top_of(p) && top_of(p)->what.precedence >= precedence)
        GT_TRY(emit(p, (instruction){.code = p->stack[--p->waiting_count].what.code}));
    return GT_OK;
}

static gt_status unexpected(const parser *p, const char *wanted) {
    const char *hint = *p->at == '='                    ? "; to compare, write =="
                       : strncmp(p->at, "and ", 4) == 0 ? "; write &&"
                       : strncmp(p->at, "or ", 3) == 0  ? "; write ||"
                       : *p->at == '/'
                           ? "; / already rounds whole numbers down, and a comment starts with #"
                       : *p->at == '*' ? "; for a power, write pow(a, b) or 1 << b"
                                       : "";
    return *p->at ? GT_FAIL(p->error, GT_INVALID, "'%.100s' needs %s before '%.30s'%s",
                            p->result->text, wanted, p->at, hint)
                  : GT_FAIL(p->error, GT_INVALID, "'%.100s' needs %s at its end", p->result->text,
                            wanted);
}

/* A name may have dots, and a number a signed exponent. */
static size_t word_length(const char *text) {
    const bool is_decimal = !isalpha((unsigned char)*text) && *text != '_' &&
                            tolower((unsigned char)text[*text != 0]) != 'x';
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '.' ||
           (is_decimal && length && (text[length] == '+' || text[length] == '-') &&
            tolower((unsigned char)text[length - 1]) == 'e'))
        length++;
    return length;
}

/* The type in "(TYPE)" at `text`, unless that is one of the config's names. */
static c_type type_in_brackets(const parser *p, const char *text, size_t *length) {
    enum { LONGEST_TYPE = 64 };
    *length = strspn(text + 1, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_ ");
    if (text[1 + *length] != ')' || *length > LONGEST_TYPE) return c_type_named("");
    const char *name = pool_trimmed(p->memory, text + 1, *length);
    const scope *known = scope_find(p->names, name, strlen(name));
    *length += 2;
    return c_type_named(known && (known->slot >= 0 || known->meaning) ? "" : name);
}

static gt_status read_call(parser *p, size_t length, const char *bracket) {
    text_options options = {.given = pool_trimmed(p->memory, p->at, length)};
    for (const symbol *each = functions; each->text; each++) {
        text_offer(&options, each->text);
        if (strcmp(each->text, options.given) != 0) continue;
        const c_type type = type_in_brackets(p, bracket, &length);
        p->at = bracket;
        if (each->code != OP_SIZEOF || type.dtype == GT_UNKNOWN_DTYPE) return hold(p, *each, 1);
        return emit_constant(p, whole_scalar((int64_t)gt_dtype_size(type.dtype) * type.lanes),
                             length);
    }
    text_unknown(&options, "function", p->error);
    return GT_INVALID;
}

static gt_status read_name(parser *p, size_t length) {
    const char *after = p->at + length + strspn(p->at + length, " \t");
    if (*after == '(') return read_call(p, length, after);
    const scope *known = scope_find(p->names, p->at, length);
    text_options options = {.given = pool_trimmed(p->memory, p->at, length)};
    const scalar plain = scalar_of_text(options.given);
    if (!known && (plain.kind == WHOLE || gt_dtype_named(options.given) != GT_UNKNOWN_DTYPE))
        return emit_constant(p, plain, length);
    if (!known) {
        for (const scope *each = p->names; each; each = each->outer)
            if (!strchr(each->name, '.') && (each->slot >= 0 || each->meaning))
                text_offer(&options, each->name);
        text_unknown(&options, "name", p->error);
        return GT_INVALID;
    }
    if (known->slot < 0 && !known->meaning)
        return known->constant.kind == FAULT
                   ? GT_FAIL(p->error, GT_INVALID, "%s %s", known->name, known->constant.word)
                   : emit_constant(p, known->constant, length);
    p->at += length;
    p->wants_operand = false;
    for (int i = 0; known->meaning && i < known->meaning->length; i++)
        GT_TRY(emit(p, known->meaning->code[i]));
    return known->meaning ? GT_OK
                          : emit(p, (instruction){.code = OP_VARIABLE, .slot = known->slot});
}

static gt_status read_operand(parser *p) {
    size_t length = word_length(p->at);
    scalar number;
    if (isalpha((unsigned char)*p->at) || *p->at == '_') return read_name(p, length);
    if (length)
        return read_number(p->at, length, &number)
                   ? emit_constant(p, number, length)
                   : GT_FAIL(p->error, GT_INVALID, "'%.*s' is no number that fits in 64 bits",
                             (int)(length > 40 ? 40 : length), p->at);
    if (*p->at == '"' && strchr(p->at + 1, '"')) {
        length = strcspn(p->at + 1, "\"");
        return emit_constant(p, (scalar){WORD, .word = pool_trimmed(p->memory, p->at + 1, length)},
                             length + 2);
    }
    if (*p->at == '(') {
        const c_type type = type_in_brackets(p, p->at, &length);
        if (type.dtype == GT_UNKNOWN_DTYPE) return hold(p, (symbol){.precedence = BRACKET}, 1);
        return hold(p,
                    (symbol){"", gt_dtype_is_integer(type.dtype) ? OP_TO_WHOLE : OP_TO_REAL, UNARY},
                    length);
    }
    for (const symbol *each = unary_operators; each->text; each++)
        if (*p->at == *each->text) return hold(p, *each, 1);
    return unexpected(p, "a number, a name or a bracket");
}

static gt_status close_bracket(parser *p) {
    const waiting closed = p->stack[--p->waiting_count];
    const opcode code = closed.what.code;
    const bool takes_more = code == OP_MIN || code == OP_MAX;
    p->brackets--;
    p->at++;
    if (!closed.what.text) return GT_OK;
    if (closed.commas + 1 < opcode_operands(code) ||
        (closed.commas + 1 > opcode_operands(code) && !takes_more))
        return GT_FAIL(p->error, GT_INVALID, "%s takes %s", closed.what.text,
                       opcode_operands(code) == 1 ? "one argument" : "two arguments");
    for (int i = 0; i < closed.commas || i == 0; i++) GT_TRY(emit(p, (instruction){.code = code}));
    return GT_OK;
}

static gt_status read_operator(parser *p) {
    for (const symbol *each = binary_operators; each->text; each++) {
        if (strncmp(p->at, each->text, strlen(each->text)) != 0) continue;
        GT_TRY(release(p, each->precedence));
        return hold(p, *each, strlen(each->text));
    }
    GT_TRY(release(p, CONDITIONAL + (*p->at == '?')));
    waiting *top = top_of(p);
    if (*p->at == '?') return hold(p, (symbol){"?", OP_CHOOSE, QUESTION}, 1);
    if (top && top->what.precedence == QUESTION) {
        if (*p->at != ':') return unexpected(p, "the ':' of its '?'");
        p->waiting_count--;
        return hold(p, (symbol){":", OP_CHOOSE, CONDITIONAL}, 1);
    }
    if (top && *p->at == ')') return close_bracket(p);
    if (!top && !*p->at) return GT_OK;
    if (!top || !top->what.text || *p->at != ',')
        return unexpected(p, *p->at == ')' ? "a '('" : *p->at ? "an operator" : "a ')'");
    top->commas++;
    p->at++;
    p->wants_operand = true;
    return GT_OK;
}

static gt_status compile(parser *p, expression *out) {
    instruction *code = NULL;
    for (bool has_ended = false; !has_ended;) {
        p->at += strspn(p->at, " \t");
        has_ended = !*p->at;
        GT_TRY(p->wants_operand ? read_operand(p) : read_operator(p));
    }
    GT_TRY(pool_alloc(p->memory, (size_t)p->length * sizeof *code, &code, p->error));
    out->code = memcpy(code, p->code, (size_t)p->length * sizeof *code);
    out->length = p->length;
    return GT_OK;
}

gt_status expression_parse(pool *memory, const char *text, const char *origin, const scope *names,
                           const expression **out, gt_error *error) {
    expression *result = NULL;
    GT_TRY(pool_alloc(memory, sizeof *result, &result, error));
    *result = (expression){.text = text, .origin = origin};
    *out = result;
    parser *p = calloc(1, sizeof *p);
    if (!p) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    p->memory = memory;
    p->at = text;
    p->names = names;
    p->result = result;
    p->wants_operand = true;
    p->error = error;
    const gt_status status = compile(p, result);
    free(p);
    return status;
}
