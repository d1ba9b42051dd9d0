/* A product's numbers on the host. */
#pragma once

#include "variants/matmul/matmul.h"

#include <math.h>

/* Reads elements quickly: those of 8 and 16 bits come from a table of every code. */
typedef struct decoder {
    int size;
    float by_code[1 << 16];
} decoder;

void decoder_start(decoder *out, gt_dtype dtype);

static inline double decoded(const decoder *d, const void *values, int64_t i) {
    return d->size == 2   ? d->by_code[((const uint16_t *)values)[i]]
           : d->size == 1 ? d->by_code[((const uint8_t *)values)[i]]
                          : gt_real_at(values, d->size == 4, i);
}

static inline double activated(double x, matmul_activation activation) {
    if (activation == MATMUL_RELU) return x < 0 ? 0 : x;
    if (activation != MATMUL_GELU) return x;
    /* The same as x (1 + tanh(u)) / 2, with no cancellation. */
    return x / (1 + exp(-M_2_SQRTPI * M_SQRT2 * (x + 0.044715 * x * x * x)));
}

/* Changes the sign of `count` elements, whatever their type. */
static inline void negate(void *values, int64_t count, int size) {
    for (int64_t i = 1; i <= count; i++) ((uint8_t *)values)[i * size - 1] ^= 0x80U;
}
