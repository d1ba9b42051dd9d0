/* Element types, and their values on the host. */
#ifndef GPUTUNE_DTYPE_H
#define GPUTUNE_DTYPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A complex element is two reals, the real part first. The narrow floats are CUDA's __half,
 * __nv_bfloat16, __nv_fp8_e4m3 and __nv_fp8_e5m2. The numbers are stable. */
typedef enum gt_dtype {
    GT_F32 = 0,
    GT_F64 = 1,
    GT_C64 = 2,
    GT_C128 = 3,
    GT_I32 = 4,
    GT_F16 = 5,
    GT_BF16 = 6,
    GT_E4M3 = 7,
    GT_E5M2 = 8,
    GT_I8 = 9,
    GT_I16 = 10,
    GT_I64 = 11,
    GT_U8 = 12,
    GT_U16 = 13,
    GT_U32 = 14,
    GT_U64 = 15,
    GT_UNKNOWN_DTYPE = 255 /* its size is 0, and an operand that has it is refused */
} gt_dtype;

/* A name is the constant's in lower case, such as "bf16". */
const char *gt_dtype_name(gt_dtype dtype);
gt_dtype gt_dtype_named(const char *name);
size_t gt_dtype_size(gt_dtype dtype);

bool gt_dtype_is_integer(gt_dtype dtype);
static inline bool gt_dtype_is_complex(gt_dtype dtype) {
    return dtype == GT_C64 || dtype == GT_C128;
}
static inline bool gt_dtype_is_single(gt_dtype dtype) { return dtype == GT_F32 || dtype == GT_C64; }

/* The unit round-off, such as 2^-24 for f32; 0 for an integer. */
double gt_dtype_roundoff(gt_dtype dtype);

/* Reads or writes number `i` of a host array of any type; a complex element is two. Writing rounds
 * to the nearest, with ties to even. What is too large becomes infinity, or NaN in e4m3, or an
 * integer type's limit. Integers past 2^53 need a pointer of their own type to stay exact. */
double gt_element_at(const void *values, gt_dtype dtype, int64_t i);
void gt_element_put(void *values, gt_dtype dtype, int64_t i, double value);

/* Reads or writes real number `i` of an array of f32, f64, c64 or c128, for inner loops. */
static inline double gt_real_at(const void *values, bool single, int64_t i) {
    return single ? (double)((const float *)values)[i] : ((const double *)values)[i];
}

static inline void gt_real_put(void *values, bool single, int64_t i, double value) {
    if (single)
        ((float *)values)[i] = (float)value;
    else
        ((double *)values)[i] = value;
}

#ifdef __cplusplus
}
#endif
#endif
