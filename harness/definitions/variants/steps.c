/* Reads KERNEL<<<GRID, BLOCK, SHARED>>>(ARGS), FUNCTION(ARGS), and the copies to constant memory.
 */
#include "harness/definitions/variants/variant.h"

#include "harness/definitions/language/lists.h"
#include "harness/library/core/text.h"

#include <string.h>
#include <strings.h>

#define LAUNCH_FORM "write it as KERNEL<<<GRID, BLOCK>>>(ARGUMENTS), with (X, Y) for two dimensions"

/* The '(' that matches the ')' at the end; NULL if there is none. */
static const char *last_group(const char *text) {
    const char *at = text + strlen(text);
    int depth = 0;
    while (at > text && (depth > 0 || !*at)) {
        at--;
        depth += (*at == ')') - (*at == '(');
    }
    return depth == 0 && *at == '(' && at[1] ? at : NULL;
}

static void split_group(pool *memory, const char *open, text_list *out) {
    list_arguments(memory, open + 1, strlen(open) - 2, out);
}

/* X, (X, Y) or dim3(X, Y, Z). */
static gt_status read_extent(section_reader *r, const step *s, const char *text,
                             const expression *out[3]) {
    const char *open = last_group(text);
    text_list parts = {0};
    if (open &&
        (open == text || strcmp(pool_trimmed(r->memory, text, (size_t)(open - text)), "dim3") == 0))
        split_group(r->memory, open, &parts);
    if (parts.count == 0) pool_add(r->memory, &parts, text);
    if (parts.count > 3)
        return GT_FAIL(r->error, GT_INVALID, "a grid or a block has up to three dimensions");
    for (size_t i = 0; i < parts.count; i++)
        GT_TRY(expression_parse(r->memory, parts.items[i], s->entry->origin, r->names, &out[i],
                                r->error));
    return GT_OK;
}

/* Takes the shape off the end of the step's function. */
static gt_status read_shape(section_reader *r, step *s) {
    const char *open = strstr(s->function, "<<<"), *end = s->function + strlen(s->function);
    text_list parts = {0};
    if (open && end - open >= 6 && strcmp(end - 3, ">>>") == 0)
        list_arguments(r->memory, open + 3, (size_t)(end - open - 6), &parts);
    if (parts.count == 4 &&
        (strcmp(parts.items[3], "stream") == 0 || strcmp(parts.items[3], "0") == 0))
        parts.count--;
    if (parts.count < 2 || parts.count > 3) return GT_FAIL(r->error, GT_INVALID, LAUNCH_FORM);
    s->function = pool_trimmed(r->memory, s->function, (size_t)(open - s->function));
    GT_TRY(read_extent(r, s, parts.items[0], s->grid));
    GT_TRY(read_extent(r, s, parts.items[1], s->block));
    return parts.count < 3 ? GT_OK
                           : expression_parse(r->memory, parts.items[2], s->entry->origin, r->names,
                                              &s->shared_bytes, r->error);
}

/* NAME, or for a sparse operand NAME.values, NAME.row_starts or NAME.columns. */
static bool find_operand(const gt_op *op, argument *a) {
    static const char *const parts[] = {".values", ".row_starts", ".columns"};
    const size_t length = strcspn(a->text, ".");
    a->part = GT_VALUES;
    while (a->text[length] && a->part <= GT_COLUMNS &&
           strcmp(a->text + length, parts[a->part]) != 0)
        a->part++;
    for (a->index = 0; a->part <= GT_COLUMNS && op->ports[a->index].name; a->index++)
        if (strlen(op->ports[a->index].name) == length &&
            strncmp(op->ports[a->index].name, a->text, length) == 0)
            return true;
    return false;
}

static gt_status refuse_name(const section_reader *r, const char *name) {
    text_options options = {.given = name};
    for (const scope *each = r->names; each; each = each->outer)
        if (each->origin) text_offer(&options, each->name);
    text_offer(&options, "stream");
    text_unknown(&options, "name", r->error);
    return GT_INVALID;
}

static gt_status read_argument(section_reader *r, const step *s, argument *a) {
    const defined_variant *v = r->into;
    a->kind = PASS_OPERAND;
    if (find_operand(v->op, a))
        return !s->prepares || v->op->ports[a->index].role == GT_FIXED
                   ? GT_OK
                   : GT_FAIL(r->error, GT_INVALID,
                             "prepare sees only scratch buffers and fixed operands; declare %s as "
                             "fixed.%s",
                             a->text, a->text);
    a->kind = PASS_SCRATCH;
    for (a->index = 0; a->index < v->scratch_count; a->index++)
        if (strcmp(v->scratch[a->index].name, a->text) == 0) return GT_OK;
    a->kind = PASS_STREAM;
    if (strcmp(a->text, "stream") == 0)
        return variant_is_on_host(&v->variant)
                   ? GT_FAIL(
                         r->error, GT_INVALID,
                         "a variant on the CPU has no stream; one on the GPU needs a .cu source")
                   : GT_OK;
    a->kind = PASS_NUMBER;
    const bool is_null = strcmp(a->text, "nullptr") == 0 || strcmp(a->text, "NULL") == 0;
    const gt_status status = expression_parse(r->memory, is_null ? "0" : a->text, s->entry->origin,
                                              r->names, &a->number, r->error);
    return status != GT_OK && is_c_name(a->text) && !scope_find(r->names, a->text, strlen(a->text))
               ? refuse_name(r, a->text)
               : status;
}

gt_status step_read(section_reader *r, const char *name, const ini_entry *entry) {
    (void)name;
    defined_variant *v = r->into;
    if (v->step_count == MOST_STEPS)
        return GT_FAIL(r->error, GT_INVALID, "a variant may have up to %d launches and calls",
                       MOST_STEPS);
    step *s = &v->steps[v->step_count++];
    *s = (step){.entry = entry,
                .is_launch = strcasestr(entry->key, "launch") != NULL,
                .prepares = strchr(entry->key, '.') != NULL};
    if (s->is_launch && variant_is_on_host(&v->variant))
        return GT_FAIL(r->error, GT_INVALID,
                       "a launch needs a .cu source, and a kind other than cpu; for a host "
                       "function, write call");
    const char *text = pool_trimmed(r->memory, entry->value, strcspn(entry->value, ";")),
               *open = last_group(text);
    if (!open || !c_token_is_name(c_token_at(text + strspn(text, ":"))) ||
        (!s->is_launch && strstr(text, "<<<")))
        return GT_FAIL(r->error, GT_INVALID,
                       s->is_launch
                           ? LAUNCH_FORM
                           : "write it as FUNCTION(ARGUMENTS); for a kernel, write launch");
    if (entry->value[strcspn(entry->value, ";")] && strchr(entry->value, ';')[1])
        return GT_FAIL(r->error, GT_INVALID, "give each launch or call a line of its own");
    s->function = pool_trimmed(r->memory, text, (size_t)(open - text));
    if (s->is_launch) GT_TRY(read_shape(r, s));

    text_list texts = {0};
    split_group(r->memory, open, &texts);
    if (texts.count > MOST_ARGUMENTS)
        return GT_FAIL(r->error, GT_INVALID, "a function may have up to %d arguments",
                       MOST_ARGUMENTS);
    GT_TRY(pool_alloc(r->memory, texts.count * sizeof *s->arguments, &s->arguments, r->error));
    for (; s->count < (int)texts.count; s->count++) {
        s->arguments[s->count].text = texts.items[s->count];
        GT_TRY(read_argument(r, s, &s->arguments[s->count]));
    }
    return GT_OK;
}

gt_status constant_read(section_reader *r, const char *symbol, const ini_entry *entry) {
    defined_variant *v = r->into;
    text_options options = {.given = entry->value};
    if (variant_is_on_host(&v->variant))
        return GT_FAIL(r->error, GT_INVALID,
                       "a variant on the CPU has no constant memory; pass %s as an argument",
                       entry->value);
    if (v->constant_count == MOST_CONSTANTS)
        return GT_FAIL(r->error, GT_INVALID, "a variant may have up to %d constants",
                       MOST_CONSTANTS);
    for (int i = 0; v->op->ports[i].name; i++) {
        if (!role_is_read(v->op->ports[i].role)) continue;
        text_offer(&options, v->op->ports[i].name);
        if (strcmp(v->op->ports[i].name, entry->value) != 0) continue;
        v->constants[v->constant_count++] = (constant_copy){entry, symbol, i};
        return GT_OK;
    }
    text_unknown(&options, "input", r->error);
    return GT_INVALID;
}
