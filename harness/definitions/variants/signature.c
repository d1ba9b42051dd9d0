/* Holds a step's arguments against the types that its function declares, and converts the numbers.
 */
#include "harness/definitions/variants/instance.h"

#include "harness/definitions/language/c_types.h"
#include "harness/library/core/dtype.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The C++ runtime's demangler, which has no header for C. */
char *demangle(const char *mangled, char *buffer, size_t *size,
               int *status) __asm__("__cxa_demangle");

static bool is_named(const c_declaration *declared, const char *type) {
    return strcmp(declared->type, type) == 0;
}

/* It may also be void, a vector of the elements, or a class of the user's. */
static bool may_point_to(const instance *self, const c_declaration *declared, gt_dtype dtype) {
    const c_type pointee = c_type_named(declared->type);
    if (declared->pointers != 1 || is_named(declared, "CUstream_st") ||
        is_named(declared, "long double"))
        return false;
    if (pointee.dtype == dtype || pointee.dtype == GT_UNKNOWN_DTYPE) return true;
    if (gt_dtype_is_complex(dtype))
        return pointee.lanes % 2 == 0 && pointee.dtype == (dtype == GT_C64 ? GT_F32 : GT_F64);
    /* C++ has two kinds of byte that are neither signed nor unsigned. */
    if (is_named(declared, "char") || is_named(declared, "bool"))
        return dtype == GT_U8 || dtype == GT_I8;
    /* Without CUDA's types, a narrow float is held as its bits. */
    return self->v->source.language != LANGUAGE_CUDA && !gt_dtype_is_integer(dtype) &&
           gt_dtype_size(dtype) <= 2 &&
           pointee.dtype == (gt_dtype_size(dtype) == 1 ? GT_U8 : GT_U16);
}

/* False if the type cannot hold it. A real loses its fraction, as in C. */
static bool convert(scalar number, const c_declaration *declared, gt_dtype dtype,
                    argument_value *out) {
    if (is_named(declared, "bool")) number = whole_scalar(scalar_real(number) != 0);
    if (!gt_dtype_is_integer(dtype)) {
        gt_element_put(out->bytes, dtype, 0, scalar_real(number));
        return isfinite(gt_element_at(out->bytes, dtype, 0));
    }
    if (number.kind == REAL && fabs(number.real) >= 0x1p64) return false;
    const bool is_signed = dtype_kind(dtype) == 'i';
    const __int128 whole = number.kind == WHOLE ? number.whole : (__int128)number.real,
                   past_largest = (__int128)1 << (8 * gt_dtype_size(dtype) - is_signed);
    memcpy(out->bytes, &whole, gt_dtype_size(dtype));
    return whole < past_largest && whole >= (is_signed ? -past_largest : 0);
}

static gt_status pass_number(const argument *a, scalar number, const c_declaration *declared,
                             argument_value *out, gt_error *error) {
    const c_type type = c_type_named(declared->type);
    if (declared->pointers)
        return number.kind == WHOLE && number.whole == 0 && a->number->length == 1 &&
                       a->number->code->code == OP_CONSTANT
                   ? GT_OK
                   : GT_FAIL(error, GT_INVALID, "is a number, where a pointer is declared");
    if (type.dtype == GT_UNKNOWN_DTYPE ||
        (type.lanes > 1 && !is_named(declared, "float2") && !is_named(declared, "double2")))
        return GT_FAIL(error, GT_INVALID,
                       "is a number, and cannot become a %s; pass the members one by one",
                       declared->type);
    if (convert(number, declared, type.dtype, out)) return GT_OK;
    return GT_FAIL(error, GT_DECLINED, "is %.17g, which does not fit in its type, %s",
                   scalar_real(number), declared->type);
}

static gt_status pass(instance *self, int index, int position, const c_declaration *declared,
                      gt_error *error) {
    const argument *a = &self->v->steps[index].arguments[position];
    bound_step *bound = &self->steps[index];
    if (a->kind == PASS_NUMBER)
        return pass_number(a, bound->numbers[position], declared, &bound->values[position], error);
    if (a->kind == PASS_STREAM)
        return declared->pointers == 1 &&
                       (is_named(declared, "CUstream_st") || is_named(declared, "void"))
                   ? GT_OK
                   : GT_FAIL(error, GT_INVALID, "is a cudaStream_t");
    const gt_dtype dtype = a->kind == PASS_SCRATCH ? self->scratch[a->index].dtype
                           : a->part == GT_VALUES  ? self->operands[a->index].dtype
                                                   : GT_I32;
    const c_type pointee = c_type_named(declared->type);
    /* A vector of three is aligned as its elements are. */
    bound->alignments[position] =
        pointee.lanes % 2 ? 1
                          : (size_t)fmin(16, (double)gt_dtype_size(pointee.dtype) * pointee.lanes);
    if (may_point_to(self, declared, dtype)) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "is an array of %s, where %s%.*s is declared; change one of the two%s",
                   gt_dtype_name(dtype), declared->type, declared->pointers, "****************",
                   self->v->defined ? "" : ", or add a line such as 'require = dtype == f32'");
}

static gt_status pass_all(instance *self, int index, const char *list, gt_error *error) {
    const step *s = &self->v->steps[index];
    const char *function = self->steps[index].function;
    c_declarations declared;
    const c_token after = c_read_declarations(&self->memory, c_token_at(list), &declared);
    const char *signature =
        pool_format(&self->memory, "%s%s", function,
                    pool_trimmed(&self->memory, list, (size_t)(after.at - list)));
    if (declared.count != s->count)
        return GT_FAIL(error, GT_INVALID,
                       "%s: %s takes %d argument%s, and is given %d; its signature is %s",
                       s->entry->origin, function, declared.count, declared.count == 1 ? "" : "s",
                       s->count, signature);
    for (int i = 0; i < s->count; i++) {
        gt_error why;
        const gt_status status = pass(self, index, i, &declared.items[i], &why);
        if (status == GT_DECLINED)
            return GT_FAIL(error, status, "the argument %s %s", s->arguments[i].text, why.message);
        if (status != GT_OK)
            return GT_FAIL(error, status, "%s: argument %d, %s, %s; the signature is %s",
                           s->entry->origin, i + 1, s->arguments[i].text, why.message, signature);
    }
    return GT_OK;
}

static gt_status check_constant(instance *self, const constant_copy *copy, const char *list,
                                gt_error *error) {
    const gt_dtype dtype = self->operands[copy->operand].dtype;
    c_declarations declared;
    c_read_declarations(&self->memory, c_token_at(list), &declared);
    if (declared.count == 1 && may_point_to(self, declared.items, dtype)) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "%s: %s is an array of %s, and %s is declared with %s%s; change one of the two",
                   copy->entry->origin, copy->entry->value, gt_dtype_name(dtype), copy->symbol,
                   declared.count ? declared.items->type : "",
                   declared.count && declared.items->pointers > 1 ? "*" : "");
}

/* A type that is local to its file is marked with a star. Older demanglers know _Float16 only by
 * the code for half. */
static char *demangle_type(pool *memory, const char *mangled) {
    static const char NEWER[] = "DF16_";
    char *text = pool_format(memory, "%s", mangled + (*mangled == '*'));
    for (char *found = NULL; (found = strstr(text, NEWER));) {
        found[1] = 'h';
        memmove(found + 2, found + strlen(NEWER), strlen(found + strlen(NEWER)) + 1);
    }
    return demangle(text, NULL, NULL, &(int){0});
}

gt_status signature_apply(instance *self, int index, const char *mangled, gt_error *error) {
    static const char POINTER[] = "void (*)";
    const int steps = self->v->step_count;
    char *text = demangle_type(&self->memory, mangled);
    const char *list = text ? strstr(text, POINTER) : NULL;
    gt_status status = GT_OK;
    if (!list)
        status = GT_FAIL(error, GT_INVALID,
                         "%s: cannot read the signature '%.200s'; declare its types more plainly",
                         self->v->origin, mangled);
    else if (index < steps)
        status = pass_all(self, index, list + strlen(POINTER), error);
    else
        status =
            check_constant(self, &self->v->constants[index - steps], list + strlen(POINTER), error);
    free(text);
    return status;
}
