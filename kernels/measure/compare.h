/* Holds an array on the device against the right answer, element by element. */
#pragma once

#include "kernels/launch.h"

/* Bytes must be equal; the others are compared by value. */
typedef enum compared_type {
    COMPARE_BYTES,
    COMPARE_F16,
    COMPARE_BF16,
    COMPARE_F32,
    COMPARE_F64,
    COMPARE_C64,
    COMPARE_C128
} compared_type;

/* Raises *largest, on the device, to the largest |got - want| / (|want| + floor). That is infinite
 * for NaN, and for any difference from an infinity or between bytes. */
KERNEL_API cudaError_t compare_launch(compared_type type, const void *got, const void *want,
                                      size_t bytes, double floor, double *largest,
                                      cudaStream_t stream);
