#include "harness/library/core/dtype.h"

#include <math.h>
#include <string.h>
#include <strings.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "every CUDA host is little-endian");

typedef struct format {
    const char *name;
    char kind;
    int size;
    int fraction_bits; /* of a float; the exponent has the rest, but for the sign */
} format;

static const format formats[] = {
    [GT_F32] = {"f32", 'f', 4, 23},  [GT_F64] = {"f64", 'f', 8, 52},
    [GT_C64] = {"c64", 'c', 8, 23},  [GT_C128] = {"c128", 'c', 16, 52},
    [GT_F16] = {"f16", 'f', 2, 10},  [GT_BF16] = {"bf16", 'V', 2, 7},
    [GT_E4M3] = {"e4m3", 'V', 1, 3}, [GT_E5M2] = {"e5m2", 'V', 1, 2},
    [GT_I8] = {"i8", 'i', 1, 0},     [GT_I16] = {"i16", 'i', 2, 0},
    [GT_I32] = {"i32", 'i', 4, 0},   [GT_I64] = {"i64", 'i', 8, 0},
    [GT_U8] = {"u8", 'u', 1, 0},     [GT_U16] = {"u16", 'u', 2, 0},
    [GT_U32] = {"u32", 'u', 4, 0},   [GT_U64] = {"u64", 'u', 8, 0},
};

enum { FORMATS = sizeof formats / sizeof *formats };

static const format *format_of(gt_dtype dtype) {
    static const format unknown = {"unknown", '?', 0, 0};
    return (size_t)dtype < FORMATS ? &formats[dtype] : &unknown;
}

const char *gt_dtype_name(gt_dtype dtype) { return format_of(dtype)->name; }

size_t gt_dtype_size(gt_dtype dtype) { return (size_t)format_of(dtype)->size; }

char dtype_kind(gt_dtype dtype) { return format_of(dtype)->kind; }

gt_dtype gt_dtype_named(const char *name) {
    for (int i = 0; name && i < FORMATS; i++)
        if (strcasecmp(name, formats[i].name) == 0) return i;
    return GT_UNKNOWN_DTYPE;
}

bool gt_dtype_is_integer(gt_dtype dtype) {
    return dtype_kind(dtype) == 'i' || dtype_kind(dtype) == 'u';
}

double gt_dtype_roundoff(gt_dtype dtype) {
    const int bits = format_of(dtype)->fraction_bits;
    return bits ? ldexp(1, -1 - bits) : 0;
}

int64_t operand_numbers(const gt_operand *operand) {
    const size_t size = gt_dtype_size(operand->dtype) / (1 + gt_dtype_is_complex(operand->dtype));
    return size ? (int64_t)(gt_operand_part_bytes(operand, GT_VALUES) / size) : 0;
}

/* The floats of 8 and 16 bits are laid out as IEEE 754's are, so the codes of their magnitudes
 * ascend with the values. e4m3 alone has no infinity, and only its last code is NaN. */
static unsigned sign_bit(const format *f) { return 1U << (8 * f->size - 1); }

static int least_exponent(const format *f) {
    return 2 - (int)(sign_bit(f) >> f->fraction_bits) / 2;
}

static unsigned overflow_code(const format *f) {
    return sign_bit(f) - (f == &formats[GT_E4M3] ? 1 : 1U << f->fraction_bits);
}

static double decode_narrow(const format *f, unsigned code) {
    const unsigned magnitude = code & ~sign_bit(f);
    const double sign = code & sign_bit(f) ? -1 : 1;
    if (magnitude >= overflow_code(f))
        return magnitude > overflow_code(f) || f == &formats[GT_E4M3] ? NAN : sign * INFINITY;
    /* Subnormal numbers and the least normal ones have the same spacing. */
    const unsigned biased = magnitude >> f->fraction_bits, doublings = biased ? biased - 1 : 0;
    return sign * ldexp(magnitude - (doublings << f->fraction_bits),
                        least_exponent(f) + (int)doublings - f->fraction_bits);
}

static unsigned encode_narrow(const format *f, double value) {
    if (isnan(value)) return sign_bit(f) - 1;
    const double exponent = fmin(fmax(logb(value), least_exponent(f)), 1024),
                 steps = rint(ldexp(fabs(value), f->fraction_bits - (int)exponent)),
                 code = ldexp(exponent - least_exponent(f), f->fraction_bits) + steps;
    return (unsigned)fmin(code, overflow_code(f)) | (signbit(value) ? sign_bit(f) : 0);
}

double element_decode(const void *values, gt_dtype dtype, int64_t i) {
    const format *f = format_of(dtype);
    if (f->size == 0) return NAN;
    uint64_t bits = 0;
    memcpy(&bits, (const char *)values + i * f->size, (size_t)f->size);
    if (f->fraction_bits) return decode_narrow(f, (unsigned)bits);
    const int spare = 64 - 8 * f->size;
    return f->kind == 'u' ? (double)bits : (double)((int64_t)(bits << spare) >> spare);
}

void element_encode(void *values, gt_dtype dtype, int64_t i, double value) {
    const format *f = format_of(dtype);
    uint64_t bits = 0;
    if (f->fraction_bits) {
        bits = encode_narrow(f, value);
    } else if (f->size && !isnan(value)) {
        const __int128 past_largest = (__int128)1 << (8 * f->size - (f->kind == 'i')),
                       whole = (__int128)fmin(
                           fmax(rint(value), f->kind == 'i' ? -(double)past_largest : 0), 0x1p64);
        bits = (uint64_t)(whole < past_largest ? whole : past_largest - 1);
    }
    memcpy((char *)values + i * f->size, &bits, (size_t)f->size);
}

double gt_element_at(const void *values, gt_dtype dtype, int64_t i) {
    return element_at(values, dtype, i);
}

void gt_element_put(void *values, gt_dtype dtype, int64_t i, double value) {
    element_put(values, dtype, i, value);
}

/* Those of the 8-bit floats allow one step between neighbouring values. */
double dtype_tolerance(gt_dtype dtype) {
    static const double tolerances[GT_U64 + 1] = {
        [GT_F64] = 1e-10, [GT_C128] = 1e-10, [GT_F32] = 1e-4,   [GT_C64] = 1e-4,
        [GT_F16] = 1e-2,  [GT_BF16] = 5e-2,  [GT_E4M3] = 0.125, [GT_E5M2] = 0.25};
    return dtype <= GT_U64 ? tolerances[dtype] : 0;
}
