/* An operand or a scratch buffer as a config gives it: TYPE[SHAPE] [FILL]. */
#pragma once

#include "harness/definitions/language/expression.h"

#include <gputune/operand.h>

typedef enum fill_kind {
    FILL_DEFAULT,
    FILL_UNIFORM, /* these three take two numbers */
    FILL_NORMAL,
    FILL_INTEGERS,
    FILL_PERMUTATION,
    FILL_ONES,
    FILL_ZEROS
} fill_kind;

typedef struct array {
    const char *name, *text, *origin;
    const expression *type, *shape[GT_MAX_RANK];
    int rank;
    fill_kind fill;
    const expression *fill_arguments[2]; /* NULL for the defaults */
} array;

/* One that is not an input may only be filled with zeros. */
gt_status array_parse(pool *memory, const char *name, const ini_entry *entry, const scope *names,
                      bool is_input, array *out, gt_error *error);

/* Its layout, with no pointer. An extent may be as small as `least`. */
gt_status array_layout(const array *of, const scalar *slots, int64_t least, gt_operand *out,
                       gt_error *error);

/* Fills an input on the host. With no pointer, it only refuses a fill that does not suit it. */
gt_status array_fill(const array *of, const scalar *slots, const gt_operand *operand, uint64_t key,
                     gt_error *error);

/* "f32[3, 4]"; and "[2, 1]" for an element, counting in C order. */
typedef struct array_text {
    char text[24 * (GT_MAX_RANK + 1)];
} array_text;
array_text say_layout(const gt_operand *layout);
array_text say_index(const gt_operand *layout, int64_t element);

int64_t operand_elements(const gt_operand *operand);
