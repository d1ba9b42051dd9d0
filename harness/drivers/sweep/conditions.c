#include "harness/drivers/sweep/conditions.h"

#include "harness/definitions/variants/instance.h"
#include "harness/library/core/text.h"
#include "harness/util/alloc.h"

#include <stdlib.h>

/* Those that are left out change no value. */
static const char *const operators[] = {
    [OP_NEGATE] = "neg",     [OP_NOT] = "!",         [OP_COMPLEMENT] = "~",
    [OP_TO_WHOLE] = "trunc", [OP_ABS] = "abs",       [OP_CEIL] = "ceil",
    [OP_FLOOR] = "floor",    [OP_SQRT] = "sqrt",     [OP_LOG2] = "log2",
    [OP_ADD] = "+",          [OP_SUBTRACT] = "-",    [OP_MULTIPLY] = "*",
    [OP_DIVIDE] = "/",       [OP_MIN] = "min",       [OP_MAX] = "max",
    [OP_POW] = "pow",        [OP_LESS] = "<",        [OP_AT_MOST] = "<=",
    [OP_GREATER] = ">",      [OP_AT_LEAST] = ">=",   [OP_EQUAL] = "==",
    [OP_UNEQUAL] = "!=",     [OP_AND] = "&&",        [OP_OR] = "||",
    [OP_REMAINDER] = "%",    [OP_SHIFT_LEFT] = "<<", [OP_SHIFT_RIGHT] = ">>",
    [OP_BIT_AND] = "&",      [OP_BIT_OR] = "|",      [OP_CEIL_DIV] = "ceil_div",
    [OP_BIT_XOR] = "^",      [OP_CHOOSE] = "?"};

/* A part of an expression. One that no size changes has only a value, and any other only a text. */
typedef struct term {
    scalar value;
    const char *text;
    bool is_real;
} term;

typedef struct writer {
    pool memory;
    const gt_case *spec;
    scalar slots[SLOTS];
    term sizes[PARAM_SLOTS]; /* the slots that a query can change */
} writer;

static term constant_term(scalar value) { return (term){value, NULL, value.kind == REAL}; }

static const char *text_of(writer *w, term t) {
    char number[NUMBER_SIZE];
    if (t.text) return t.text;
    if (t.value.kind != WHOLE && t.value.kind != REAL) return "fault";
    text_from_number(scalar_real(t.value), number);
    return pool_format(&w->memory, "%s", number);
}

static bool gives_real(opcode code, const term *of) {
    if (code == OP_TO_REAL || code == OP_POW || (code >= OP_CEIL && code <= OP_LOG2)) return true;
    if (code == OP_PLUS || code == OP_NEGATE || code == OP_ABS) return of[0].is_real;
    if (code == OP_CHOOSE) return of[1].is_real || of[2].is_real;
    return code >= OP_ADD && code <= OP_MAX && (of[0].is_real || of[1].is_real);
}

static term apply(writer *w, opcode code, const term *of) {
    const int count = opcode_operands(code);
    instruction folded[4] = {{0}};
    bool varies = false;
    for (int i = 0; i < count; i++) {
        folded[i] = (instruction){OP_CONSTANT, .constant = of[i].value};
        varies |= of[i].text != NULL;
    }
    folded[count].code = code;
    if (!varies)
        return constant_term(expression_value(&(expression){.code = folded, count + 1}, NULL));
    if (code == OP_SIZEOF) return (term){.text = "fault"};

    term out = {.text = text_of(w, of[0]), .is_real = gives_real(code, of)};
    for (int i = 1; i < count; i++)
        out.text = pool_format(&w->memory, "%s %s", out.text, text_of(w, of[i]));
    const char *name = code == OP_DIVIDE && !out.is_real ? "div" : operators[code];
    if (name) out.text = pool_format(&w->memory, "%s %s", out.text, name);
    return out;
}

static term join(writer *w, term a, opcode code, term b) { return apply(w, code, (term[]){a, b}); }

static term translate(writer *w, const expression *e) {
    term stack[DEEPEST_STACK + 1] = {0}, *top = stack;
    for (const instruction *next = e->code; next < e->code + e->length; next++) {
        top += 1 - opcode_operands(next->code);
        if (next->code == OP_CONSTANT)
            *top = constant_term(next->constant);
        else if (next->code != OP_VARIABLE)
            *top = apply(w, next->code, top);
        else if (next->slot < PARAM_SLOTS && w->sizes[next->slot].text)
            *top = w->sizes[next->slot];
        else
            *top = constant_term(w->slots[next->slot]);
    }
    return *top;
}

/* Returns the test of whether a query has this case's own sizes. */
static term name_axes(writer *w) {
    term is_own = constant_term(whole_scalar(1));
    const gt_axis *axis = NULL;
    for (int i = 0; (axis = gt_case_axis(w->spec, i)); i++) {
        if (axis->type != GT_AXIS_INT && axis->type != GT_AXIS_REAL) continue;
        w->sizes[i] = (term){.text = pool_format(&w->memory, "%s=", axis->name),
                             .is_real = axis->type == GT_AXIS_REAL};
        const term own = constant_term(w->slots[i]);
        if (own.value.kind == WHOLE || own.value.kind == REAL)
            is_own = join(w, is_own, OP_AND, join(w, w->sizes[i], OP_EQUAL, own));
    }
    return is_own;
}

/* `x.size` and `x.rows`. Only a config's operation says how they follow from the axes. */
static void name_operands(writer *w, const defined_variant *v) {
    for (int i = 0; v->op->ports[i].name; i++) {
        term *size = &w->sizes[SIZE_SLOTS + 2 * i], *rows = size + 1;
        *size = *rows = (term){.text = v->defined ? "1" : "fault"};
        for (int k = 0; v->defined && k < v->defined->operands[i].array.rank; k++) {
            const term extent = {
                .text = text_of(w, translate(w, v->defined->operands[i].array.shape[k]))};
            if (k == 0) *rows = extent;
            *size = join(w, *size, OP_MULTIPLY, extent);
        }
    }
}

/* NULL if no condition depends on a size. */
static const char *write_conditions(writer *w, const gt_candidate *candidate,
                                    device_limits device) {
    const defined_variant *v = variant_definition(candidate->variant);
    slots_from_case(w->spec, w->slots);
    slots_from_candidate(candidate, device, w->slots);
    const term is_own = name_axes(w);
    name_operands(w, v);
    term all = constant_term(whole_scalar(1));
    for (int i = 0; i < v->condition_count; i++) {
        const term test = translate(w, v->conditions[i].test);
        if (test.text) all = join(w, all, OP_AND, test);
    }
    /* It has run at its own sizes, even if a condition has a part that is not known here. */
    return all.text ? join(w, is_own, OP_OR, all).text : NULL;
}

gt_status conditions_store(store *db, int64_t outcome_id, const trial *t, const void *context,
                           gt_error *error) {
    const condition_context *of = context;
    const defined_variant *v = variant_definition(t->candidate.variant);
    if (!v || !v->condition_count || t->status != OUTCOME_OK) return GT_OK;
    writer *w = xcalloc(1, sizeof *w);
    w->spec = of->spec;
    const char *text = write_conditions(w, &t->candidate, of->device);
    gt_status status = pool_status(&w->memory, GT_OK, error);
    if (status == GT_OK && text)
        status = store_run(db, "put_conditions", VALUES(INT(outcome_id), TEXT(text)), NULL, error);
    pool_clear(&w->memory);
    free(w);
    return status;
}
