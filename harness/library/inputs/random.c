#include <gputune/random.h>

#include "harness/library/core/dtype.h"

#include <math.h>
#include <string.h>

/* SplitMix64's finaliser. */
static uint64_t mix(uint64_t z) {
    z = (z ^ z >> 30U) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27U) * 0x94D049BB133111EBU;
    return z ^ z >> 31U;
}

uint64_t gt_random_bits(uint64_t key, uint64_t index) {
    return mix(mix(key) + (index + 1) * 0x9E3779B97F4A7C15U);
}

/* The middle of one of 2^52 equal cells of (0, 1). */
static double unit_interval(uint64_t bits) {
    return ((double)(int64_t)(bits >> 12U) + 0.5) * 0x1p-52;
}

double gt_random_uniform(uint64_t key, uint64_t index) {
    return 2 * unit_interval(gt_random_bits(key, index)) - 1;
}

double gt_random_normal(uint64_t key, uint64_t index) {
    const uint64_t bits = gt_random_bits(key, index);
    return sqrt(-2 * log(unit_interval(bits))) * cos(2 * M_PI * unit_interval(mix(bits)));
}

void gt_random_fill(const gt_operand *operand, double (*draw)(uint64_t key, uint64_t index),
                    uint64_t key) {
    const gt_dtype dtype = operand->dtype;
    const int64_t count = operand_numbers(operand),
                  integer_size = gt_dtype_is_integer(dtype) ? (int64_t)gt_dtype_size(dtype) : 0;
    char *values = operand->data[GT_VALUES];
#pragma omp parallel for if (count > 1 << 16)
    for (int64_t i = 0; i < count; i++) {
        if (integer_size)
            memcpy(values + i * integer_size, &(uint64_t){gt_random_bits(key, (uint64_t)i)},
                   (size_t)integer_size);
        else
            element_put(values, dtype, i, draw(key, (uint64_t)i));
    }
}
