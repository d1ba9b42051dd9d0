#include "harness/definitions/operations/array.h"

#include "harness/definitions/language/c_types.h"
#include "harness/definitions/language/lists.h"
#include "harness/library/core/dtype.h"

#include <gputune/array_file.h>
#include <gputune/text.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static gt_status parse_fill(pool *memory, const char *text, const scope *names, array *out,
                            gt_error *error) {
    static const char *const fills[] = {"uniform", "normal", "integers", "permutation",
                                        "ones",    "zeros",  NULL};
    const size_t length = strcspn(text, "("), end = strlen(text);
    const char *name = pool_trimmed(memory, text, length);
    text_list arguments = {0};
    if (!text[0]) return GT_OK;
    for (int i = 0; fills[i]; i++)
        if (strcmp(fills[i], name) == 0) out->fill = FILL_UNIFORM + i;
    if (gt_is_array_file(name))
        return GT_FAIL(
            error, GT_INVALID,
            "a file belongs to a case: put '%s = %s' in a section of cases, or on the command line",
            out->name, name);
    if (out->fill == FILL_DEFAULT) {
        gt_error_unknown(error, "fill", name, fills);
        return GT_INVALID;
    }
    if (length == end) return GT_OK;
    if (text[end - 1] != ')')
        return GT_FAIL(error, GT_INVALID, "'%.100s' needs a ')' at its end", text);
    list_arguments(memory, text + length + 1, end - length - 2, &arguments);
    if (arguments.count && (arguments.count != 2 || out->fill > FILL_INTEGERS))
        return GT_FAIL(error, GT_INVALID, "%s takes %s", name,
                       out->fill > FILL_INTEGERS ? "no numbers" : "two numbers, or none");
    for (size_t i = 0; i < arguments.count; i++)
        GT_TRY(expression_parse(memory, arguments.items[i], out->origin, names,
                                &out->fill_arguments[i], error));
    return GT_OK;
}

static gt_status parse_type(pool *memory, const char *text, const scope *names, array *out,
                            gt_error *error) {
    const gt_dtype meant = c_type_named(text).dtype;
    if (scope_find(names, text, strlen(text)) || gt_dtype_named(text) != GT_UNKNOWN_DTYPE)
        return expression_parse(memory, text, out->origin, names, &out->type, error);
    if (meant != GT_UNKNOWN_DTYPE)
        return GT_FAIL(error, GT_INVALID, "unknown type '%s' (did you mean '%s'?)", text,
                       gt_dtype_name(meant));
    return GT_FAIL(error, GT_INVALID,
                   "unknown type '%.100s'; choose from: " DTYPE_NAMES ", or an axis of those",
                   text);
}

gt_status array_parse(pool *memory, const char *name, const ini_entry *entry, const scope *names,
                      bool is_input, array *out, gt_error *error) {
    const char *text = entry->value, *open = strchr(text, '['),
               *close = open ? strchr(open, ']') : NULL;
    text_list extents = {0};
    *out = (array){.name = name, .text = text, .origin = entry->origin};
    if (close) list_arguments(memory, open + 1, (size_t)(close - open - 1), &extents);
    if (extents.count == 0 || close[1] == '[')
        return GT_FAIL(error, GT_INVALID,
                       "write %s as TYPE[SHAPE], such as f32[m, n], or f32[1] for one number",
                       entry->key);
    if (extents.count > GT_MAX_RANK)
        return GT_FAIL(error, GT_INVALID, "a shape has up to %d extents; join two, as in [m * n]",
                       GT_MAX_RANK);
    GT_TRY(
        parse_type(memory, pool_trimmed(memory, text, (size_t)(open - text)), names, out, error));
    for (; out->rank < (int)extents.count; out->rank++)
        GT_TRY(expression_parse(memory, extents.items[out->rank], out->origin, names,
                                &out->shape[out->rank], error));
    GT_TRY(
        parse_fill(memory, pool_trimmed(memory, close + 1, strlen(close + 1)), names, out, error));
    if (is_input || out->fill == FILL_DEFAULT || out->fill == FILL_ZEROS) return GT_OK;
    return GT_FAIL(
        error, GT_INVALID,
        "%s can only be filled with zeros; one that is read and then overwritten is inout.%s",
        entry->key, name);
}

gt_status array_layout(const array *of, const scalar *slots, int64_t least, gt_operand *out,
                       gt_error *error) {
    int64_t shape[GT_MAX_RANK];
    scalar type;
    GT_TRY(expression_any(of->type, slots, &type, error));
    const c_type named = c_type_named(type.kind == WORD ? type.word : "");
    if (named.dtype == GT_UNKNOWN_DTYPE || named.lanes > 1)
        return GT_FAIL(error, GT_INVALID,
                       "%s: the value of %s is no element type; choose from: " DTYPE_NAMES,
                       of->origin, of->type->text);
    for (int i = 0; i < of->rank; i++) {
        GT_TRY(expression_whole(of->shape[i], slots, &shape[i], error));
        if (shape[i] < least)
            return GT_FAIL(error, GT_INVALID,
                           "%s: the extent '%.100s' of %s is %" PRId64
                           ", and must be at least %" PRId64,
                           of->origin, of->shape[i]->text, of->name, shape[i], least);
    }
    *out = gt_dense(named.dtype, GT_HOST, of->rank, shape, NULL);
    return gt_operand_bytes(out) <= INT64_MAX
               ? GT_OK
               : GT_FAIL(error, GT_INVALID, "%s: the size of %s overflows", of->origin, of->name);
}

static array_text say_numbers(const char *before, const int64_t *numbers, int count) {
    array_text out;
    size_t used = (size_t)snprintf(out.text, sizeof out.text, "%s[", before);
    for (int i = 0; i < count; i++)
        used += (size_t)snprintf(out.text + used, sizeof out.text - used, "%s%" PRId64,
                                 i ? ", " : "", numbers[i]);
    snprintf(out.text + used, sizeof out.text - used, "]");
    return out;
}

array_text say_layout(const gt_operand *layout) {
    return say_numbers(gt_dtype_name(layout->dtype), layout->shape, layout->rank);
}

array_text say_index(const gt_operand *layout, int64_t element) {
    int64_t index[GT_MAX_RANK];
    for (int i = layout->rank - 1; i >= 0; element /= layout->shape[i--])
        index[i] = element % layout->shape[i];
    return say_numbers("", index, layout->rank);
}

int64_t operand_elements(const gt_operand *operand) {
    return operand_numbers(operand) / (1 + gt_dtype_is_complex(operand->dtype));
}
