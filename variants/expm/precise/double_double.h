/* Double-double arithmetic: a number is the sum of two doubles, and has about 32 digits. */
#pragma once

#include <math.h>

typedef struct dd {
    double high, low;
} dd;

/* The relative error of a short run of operations. */
#define DD_ROUNDOFF 0x1p-102

/* For a hot loop. On x86, fma is an instruction only in code that is compiled for it. */
#ifdef __x86_64__
#define WITH_FMA __attribute__((target_clones("fma", "default")))
#else
#define WITH_FMA
#endif

static inline dd dd_exact_sum(double a, double b) {
    const double sum = a + b, from_b = sum - a;
    return (dd){sum, (a - (sum - from_b)) + (b - from_b)};
}

static inline dd dd_normalised(dd a) { return dd_exact_sum(a.high, a.low); }

/* sum + a b. The low part only collects, so a run of these ends with dd_normalised. */
static inline dd dd_accumulate(dd sum, dd a, dd b) {
    const double product = a.high * b.high,
                 rest = fma(a.high, b.low, fma(a.low, b.high, fma(a.high, b.high, -product)));
    const dd total = dd_exact_sum(sum.high, product);
    return (dd){total.high, sum.low + (total.low + rest)};
}

static inline dd dd_of(double value) { return (dd){value, 0}; }

static inline long double dd_value(dd a) { return (long double)a.high + a.low; }

static inline dd dd_add(dd a, dd b) { return dd_normalised(dd_accumulate(a, b, dd_of(1))); }

static inline dd dd_multiply(dd a, dd b) { return dd_normalised(dd_accumulate(dd_of(0), a, b)); }

static inline dd dd_divide(dd a, dd b) {
    const double first = a.high / b.high;
    return dd_exact_sum(first, dd_normalised(dd_accumulate(a, b, dd_of(-first))).high / b.high);
}

static inline dd dd_ldexp(dd a, int exponent) {
    return (dd){ldexp(a.high, exponent), ldexp(a.low, exponent)};
}
