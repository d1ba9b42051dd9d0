#include "harness/definitions/operations/array.h"

#include "harness/library/core/dtype.h"

#include <gputune/random.h>
#include <math.h>
#include <string.h>

/* A fill with its numbers. A permutation has the range of its integers. */
typedef struct recipe {
    fill_kind kind;
    double a, b;
    int64_t low, high;
} recipe;

/* Integers do not pass through a double, which lacks digits. */
static void put_whole(const gt_operand *to, int64_t i, int64_t whole) {
    const size_t size = gt_dtype_size(to->dtype);
    if (dtype_is_integer(to->dtype))
        memcpy((char *)to->data[GT_VALUES] + (size_t)i * size, &whole, size);
    else
        element_put(to->data[GT_VALUES], to->dtype, i, (double)whole);
}

/* Whether the type has a number within rounding of it. */
static bool holds(gt_dtype dtype, double number) {
    double room[2] = {0};
    element_put(room, dtype, 0, number);
    const double held = element_at(room, dtype, 0);
    return dtype_is_integer(dtype) ? fabs(held - number) < 1 : isfinite(held);
}

static gt_status read_recipe(const array *of, const scalar *slots, const gt_operand *operand,
                             recipe *out, gt_error *error) {
    const fill_kind usual = dtype_is_integer(operand->dtype) ? FILL_INTEGERS : FILL_UNIFORM,
                    kind = of->fill == FILL_DEFAULT ? usual : of->fill;
    *out = (recipe){kind, kind == FILL_UNIFORM ? -1 : 0, 1, 0,
                    kind == FILL_PERMUTATION ? operand_elements(operand) : 100};
    for (int i = 0; i < 2 && of->fill_arguments[i]; i++) {
        scalar number = whole_scalar(0);
        GT_TRY(
            kind == FILL_INTEGERS
                ? expression_whole(of->fill_arguments[i], slots, i ? &out->high : &out->low, error)
                : expression_number(of->fill_arguments[i], slots, &number, error));
        *(i ? &out->b : &out->a) = scalar_real(number);
    }
    if (kind == FILL_INTEGERS || kind == FILL_PERMUTATION) {
        out->a = (double)out->low;
        out->b = (double)out->high - 1;
    }
    if (out->b < (kind == FILL_NORMAL ? 0 : out->a))
        return GT_FAIL(error, GT_INVALID, "%s: the fill of %s has %s", of->origin, of->name,
                       kind == FILL_NORMAL ? "a deviation below zero"
                                           : "an empty range; give the lower end first");
    if (holds(operand->dtype, out->a) && holds(operand->dtype, out->b)) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "%s: the fill of %s needs %g and %g, which do not both fit in %s", of->origin,
                   of->name, out->a, out->b, gt_dtype_name(operand->dtype));
}

/* Fisher and Yates's shuffle. */
static void permute(const gt_operand *to, uint64_t key) {
    const size_t size = gt_dtype_size(to->dtype);
    const int64_t parts = 1 + gt_dtype_is_complex(to->dtype), count = operand_elements(to);
    char *elements = memset(to->data[GT_VALUES], 0, gt_operand_bytes(to));
    for (int64_t i = 0; i < count; i++) {
        const int64_t other = (int64_t)(gt_random_bits(key, (uint64_t)i) % (uint64_t)(i + 1));
        memmove(elements + (size_t)i * size, elements + (size_t)other * size, size);
        put_whole(to, other * parts, i);
    }
}

static double draw_real(const recipe *r, uint64_t key, int64_t i, bool is_imaginary) {
    if (r->kind == FILL_NORMAL) return r->a + r->b * gt_random_normal(key, (uint64_t)i);
    if (r->kind != FILL_UNIFORM) return r->kind == FILL_ONES && !is_imaginary;
    return (r->a / 2 + r->b / 2) + (r->b / 2 - r->a / 2) * gt_random_uniform(key, (uint64_t)i);
}

gt_status array_fill(const array *of, const scalar *slots, const gt_operand *operand, uint64_t key,
                     gt_error *error) {
    recipe r;
    GT_TRY(read_recipe(of, slots, operand, &r, error));
    if (!operand->data[GT_VALUES]) return GT_OK;
    if (r.kind == FILL_PERMUTATION) {
        permute(operand, key);
        return GT_OK;
    }
    const int64_t count = operand_numbers(operand);
    const bool is_complex = gt_dtype_is_complex(operand->dtype);
    const uint64_t span = (uint64_t)r.high - (uint64_t)r.low;
    if (span == 0)
        return GT_FAIL(error, GT_INVALID, "%s: the fill of %s has an empty range", of->origin,
                       of->name);
#pragma omp parallel for if (count > 1 << 16)
    for (int64_t i = 0; i < count; i++) {
        if (r.kind == FILL_INTEGERS)
            put_whole(operand, i,
                      (int64_t)((uint64_t)r.low + gt_random_bits(key, (uint64_t)i) % span));
        else
            element_put(operand->data[GT_VALUES], operand->dtype, i,
                        draw_real(&r, key, i, is_complex && i % 2));
    }
    return GT_OK;
}
