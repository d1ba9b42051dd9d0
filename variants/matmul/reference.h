/* The right sums for matmul's check, in f64, and how far from each an honest accumulation may land.
 */
#pragma once

#include "variants/matmul/generate.h"

typedef struct expected_sum {
    double value, allowance;
} expected_sum;

/* The reference is an array of those: (batch, original rows, original columns). */
OP_CALLBACK(reference) matmul_reference;
double matmul_reference_bytes(const gt_case *spec, const matmul_product *product);

/* The unit round-off of the type in which the terms must be added. */
static inline double sum_roundoff(matmul_type type) {
    return type == MATMUL_F64 ? 0x1p-53 : 0x1p-24;
}
