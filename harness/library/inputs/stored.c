#include "harness/library/inputs/stored.h"

#include "harness/library/core/dtype.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static size_t number_size(const stored_array *array) {
    return array->number == GT_UNKNOWN_DTYPE ? 1 : gt_dtype_size(array->number);
}

double stored_count(const stored_array *array) {
    double count = 1;
    for (int i = 0; i < array->rank; i++) count *= (double)array->shape[i];
    return count;
}

double stored_bytes(const stored_array *array) {
    return stored_count(array) * (double)number_size(array) * (array->is_complex ? 2 : 1);
}

gt_dtype stored_dtype(const stored_array *array) {
    return !array->is_complex ? array->number : array->number == GT_F32 ? GT_C64 : GT_C128;
}

gt_dtype stored_floating_dtype(const stored_array *array) {
    const gt_dtype dtype = stored_dtype(array);
    return gt_dtype_is_integer(dtype)                                 ? GT_F64
           : number_size(array) < sizeof(float) && !array->is_complex ? GT_F32
                                                                      : dtype;
}

index_text say_indices(const int64_t *indices, int count) {
    index_text out = {""};
    for (int i = 0; i < count; i++) {
        const size_t used = strlen(out.text);
        snprintf(out.text + used, sizeof out.text - used, "%s%" PRId64, i ? ", " : "", indices[i]);
    }
    return out;
}

/* One stored number, aligned and in the host's byte order. */
typedef union number {
    uint64_t bits;
    float single;
    double twice;
} number;

static number load_number(const stored_array *array, const unsigned char *at, size_t size) {
    number value = {0};
    /* Constant sizes, so that the usual cases are plain loads. */
    if (size == 4)
        memcpy(&value, at, 4);
    else if (size == 8)
        memcpy(&value, at, 8);
    else
        memcpy(&value, at, size);
    if (array->big_endian) value.bits = __builtin_bswap64(value.bits) >> (64 - 8 * size);
    return value;
}

/* False if `to` cannot hold the number. Integers do not pass through a double, which lacks digits.
 */
static bool convert(number stored, gt_dtype from, gt_dtype to, void *out, int64_t i) {
    const double value = element_at(&stored, from, 0);
    if (from == to && (to == GT_F16 || to == GT_BF16)) { /* whose rounding is slow */
        memcpy((char *)out + 2 * i, &stored, 2);
        return isfinite(value);
    }
    if (!dtype_is_integer(to)) {
        element_put(out, to, i, value);
        return isfinite(element_at(out, to, i));
    }
    if (value != rint(value) || fabs(value) > 0x1p64) return false;
    const size_t size = gt_dtype_size(to);
    const bool is_signed = dtype_kind(to) == 'i';
    const __int128 whole = from == GT_U64   ? (__int128)stored.bits
                           : from == GT_I64 ? (int64_t)stored.bits
                                            : (__int128)value,
                   past_largest = (__int128)1 << (8 * size - is_signed);
    memcpy((char *)out + (size_t)i * size, &whole, size);
    return whole < past_largest && whole >= (is_signed ? -past_largest : 0);
}

/* The shape that is stored by columns, in the operand's order of dimensions. */
typedef struct walk {
    int rank; /* 0 if the elements are stored in the order that they are read */
    int64_t shape[GT_MAX_FILE_RANK];
} walk;

/* Of a MATLAB array, only the rows and columns within a page change places. */
static walk walk_of(const stored_array *array, gt_pages pages) {
    walk out = {0};
    if (!array->fortran_order || (array->is_matlab && pages == GT_VECTOR_PAGES)) return out;
    for (int i = 0; i < array->rank && !(array->is_matlab && out.rank == 2); i++)
        if (array->shape[i] != 1) out.shape[out.rank++] = array->shape[i];
    return out;
}

/* Where element `index`, counting in C order, is stored. */
static int64_t position_of(const walk *by, int64_t index) {
    int64_t within = 0, page_size = 1;
    for (int i = by->rank - 1; i >= 0; index /= by->shape[i--]) {
        within = within * by->shape[i] + index % by->shape[i];
        page_size *= by->shape[i];
    }
    return index * page_size + within;
}

/* Names the element as the file's own program would: [0, 1] in NumPy is (1, 2) in MATLAB. */
static gt_status refuse_element(const stored_array *array, int64_t position, double value,
                                gt_dtype dtype, gt_error *error) {
    int64_t subscripts[GT_MAX_FILE_RANK];
    for (int i = 0; i < array->rank; i++) {
        const int k = array->fortran_order ? i : array->rank - 1 - i;
        subscripts[k] = position % array->shape[k] + array->is_matlab;
        position /= array->shape[k];
    }
    char place[sizeof(index_text) + 2];
    snprintf(place, sizeof place, array->is_matlab ? "(%s)" : "[%s]",
             say_indices(subscripts, array->rank).text);
    if (!isfinite(value))
        return GT_FAIL(error, GT_INVALID, "element %s is %s", place,
                       isnan(value) ? "NaN" : "infinite");
    return GT_FAIL(error, GT_INVALID, "element %s is %s %s", place,
                   !gt_dtype_is_integer(dtype) ? "too large for"
                   : value == rint(value)      ? "outside the range of"
                                               : "not whole, so it cannot be",
                   gt_dtype_name(dtype));
}

gt_status stored_read(const stored_array *array, gt_pages pages, int64_t first, int64_t count,
                      gt_dtype dtype, void *out, gt_error *error) {
    const int parts = gt_dtype_is_complex(dtype) ? 2 : 1;
    const size_t size = number_size(array);
    const gt_dtype from = array->number == GT_UNKNOWN_DTYPE ? dtype : array->number;
    if (array->number == GT_UNKNOWN_DTYPE && dtype != GT_E4M3 && dtype != GT_E5M2)
        return GT_FAIL(error, GT_INVALID,
                       "it holds raw bytes, which may be e4m3 or e5m2, so it can be read only "
                       "as one of those; for %s, save it as float32",
                       gt_dtype_name(dtype));
    if ((array->is_complex && parts == 1) || gt_dtype_size(dtype) == 0)
        return GT_FAIL(error, GT_INVALID, "its %s elements cannot be read as %s",
                       gt_dtype_name(stored_dtype(array)), gt_dtype_name(dtype));
    if (first < 0 || count < 0 || (double)first + (double)count > stored_count(array))
        return GT_FAIL(error, GT_INVALID, "there are not so many elements");
    const walk by = walk_of(array, pages);
    for (int64_t i = 0; i < count; i++) {
        const int64_t position = position_of(&by, first + i);
        for (int part = 0; part < parts; part++) {
            const unsigned char *start = part ? array->imaginary : array->real;
            const number value =
                part && !array->is_complex
                    ? (number){0}
                    : load_number(array, start + (size_t)position * array->step, size);
            if (!convert(value, from, dtype, out, i * parts + part))
                return refuse_element(array, position, element_at(&value, from, 0), dtype, error);
        }
    }
    return GT_OK;
}
