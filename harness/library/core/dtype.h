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
