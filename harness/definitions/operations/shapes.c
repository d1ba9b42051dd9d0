/* From the shapes of files, or of a program's operands, back to the axes. */
#include "harness/definitions/operations/operation.h"

#include "harness/definitions/language/c_types.h"

#include <string.h>

/* The one axis that the expression reads and that has no value yet; otherwise -1. */
static int sole_unknown(const defined_op *of, const expression *e, const bool *is_given) {
    int found = -1;
    for (int axis = 0; axis < of->own_axes; axis++) {
        if (is_given[axis] || !expression_reads(e, axis, axis + 1)) continue;
        if (found >= 0) return -1;
        found = axis;
    }
    return found;
}

/* Its value when the axis has that one. A fault, such as an overflow, counts as very large. */
static double extent_at(const expression *e, scalar *slots, int axis, int64_t at) {
    const scalar before = slots[axis];
    slots[axis] = whole_scalar(at);
    const scalar extent = expression_value(e, slots);
    slots[axis] = before;
    return extent.kind == WHOLE || extent.kind == REAL ? scalar_real(extent) : 1e300;
}

/* By bisection, for an extent that grows with the axis, as `n + 2` and `n * n` do. One that several
 * values give, as ceil_div(n, 8) does, says too little. */
static bool solve(const expression *e, scalar *slots, int axis, double extent) {
    int64_t low = 0, high = INT64_C(1) << 53;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (extent_at(e, slots, axis, middle) < extent)
            low = middle + 1;
        else
            high = middle;
    }
    if (extent_at(e, slots, axis, low) != extent || extent_at(e, slots, axis, low + 1) == extent)
        return false;
    slots[axis] = whole_scalar(low);
    return true;
}

static void take_type(const defined_op *of, const array *a, gt_dtype dtype, bool *is_given,
                      scalar *slots) {
    const int axis = a->type->length == 1 ? sole_unknown(of, a->type, is_given) : -1;
    for (const char *const *choice = axis < 0 ? NULL : of->axes[axis].choices; choice && *choice;
         choice++) {
        if (c_type_named(*choice).dtype != dtype) continue;
        slots[axis] = scalar_of_text(*choice);
        is_given[axis] = true;
    }
}

/* Whether it found an axis. */
static bool take_extents(const defined_op *of, const gt_operand *layouts, bool only_bare,
                         bool *is_given, scalar *slots) {
    bool has_found = false;
    for (int i = 0; i < of->count; i++) {
        const array *a = &of->operands[i].array;
        for (int k = 0; k < a->rank && layouts[i].rank == a->rank; k++) {
            const int axis = sole_unknown(of, a->shape[k], is_given);
            if (axis < 0 || of->axes[axis].type != GT_AXIS_INT ||
                (only_bare && a->shape[k]->length > 1))
                continue;
            is_given[axis] = solve(a->shape[k], slots, axis, (double)layouts[i].shape[k]);
            has_found |= is_given[axis];
        }
    }
    return has_found;
}

void axes_from_layouts(const defined_op *of, const gt_operand *layouts, bool *is_given,
                       scalar *slots) {
    for (int i = 0; i < of->count; i++)
        if (layouts[i].rank)
            take_type(of, &of->operands[i].array, layouts[i].dtype, is_given, slots);
    take_extents(of, layouts, true, is_given, slots);
    while (take_extents(of, layouts, false, is_given, slots)) continue;

    /* In f32[h + r - 1], with nothing to show r, the first axis is found with the others as they
     * are. */
    for (int axis = of->own_axes - 1; axis > 0; axis--) {
        if (is_given[axis]) continue;
        is_given[axis] = true;
        while (take_extents(of, layouts, false, is_given, slots)) continue;
    }
}

gt_status layout_must_match(const array *of, const scalar *slots, const gt_operand *given,
                            const char *what, bool converts, gt_error *error) {
    gt_operand wanted;
    GT_TRY(array_layout(of, slots, 1, &wanted, error));
    const bool is_one_number = converts && operand_elements(&wanted) == 1 && given->rank == 0,
               has_shape = given->rank == wanted.rank &&
                           memcmp(given->shape, wanted.shape,
                                  (size_t)wanted.rank * sizeof *wanted.shape) == 0;
    if (given->format == GT_DENSE && (converts || given->dtype == wanted.dtype) &&
        (has_shape || is_one_number))
        return GT_OK;
    return GT_FAIL(error, GT_INVALID, "%s is %s, where %s = %.100s (%s) makes it %s", what,
                   say_layout(given).text, of->name, of->text, of->origin,
                   say_layout(&wanted).text);
}
