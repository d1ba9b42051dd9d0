/* What the readers and generators need to know of element types. */
#pragma once

#include <gputune/operand.h>

/* NumPy's letter for it: 'f', 'c', 'i' or 'u'; or 'V', raw bytes, for the floats that NumPy lacks.
 */
char dtype_kind(gt_dtype dtype);

/* The names, with commas between, for a message. */
#define DTYPE_NAMES                                                                                \
    "f16, bf16, f32, f64, e4m3, e5m2, c64, c128, i8, i16, i32, i64, u8, u16, u32, u64"

/* How many numbers gt_element_at finds in an operand's values. */
int64_t operand_numbers(const gt_operand *operand);

/* The relative error that a check of elements allows by default; 0 for an integer. */
double dtype_tolerance(gt_dtype dtype);

/* For the types that are not made of floats or doubles. */
double element_decode(const void *values, gt_dtype dtype, int64_t i);
void element_encode(void *values, gt_dtype dtype, int64_t i, double value);

/* gt_element_at and gt_element_put for loops over whole arrays: floats and doubles cost no call. */
static inline double element_at(const void *values, gt_dtype dtype, int64_t i) {
    return dtype <= GT_C128 ? gt_real_at(values, gt_dtype_is_single(dtype), i)
                            : element_decode(values, dtype, i);
}

static inline void element_put(void *values, gt_dtype dtype, int64_t i, double value) {
    if (dtype <= GT_C128)
        gt_real_put(values, gt_dtype_is_single(dtype), i, value);
    else
        element_encode(values, dtype, i, value);
}

static inline bool dtype_is_integer(gt_dtype dtype) {
    return dtype > GT_C128 && gt_dtype_is_integer(dtype);
}
