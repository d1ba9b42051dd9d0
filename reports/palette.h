/* Gives each variant's name one colour and marker, in every operation and on every device. There
 * are more names than colours, so those that are timed in the same cases are kept apart first. */
#pragma once

#include "harness/store/results.h"
#include "harness/util/units.h"

#include <stdint.h>

enum { TIMED_WORDS = 16 };

/* Its text belongs to the results. */
typedef struct swatch {
    const char *op, *variant, *kind;
    size_t wins, leads_kind;     /* cases */
    uint64_t timed[TIMED_WORDS]; /* a bit for each case, which wraps around */
    int look;                    /* its colour and marker; -1 until it has them */
} swatch;

typedef struct palette {
    swatch *items; /* by operation, with those that matter most first */
    size_t count;
} palette;

palette palette_of(const all_results *all);

/* The part of it for one operation. */
palette palette_for(const palette *whole, const char *op);

/* NULL for a variant that has no result. */
const swatch *palette_find(const palette *part, const char *variant);

/* The classes of style.css, such as "c3 m1"; none for NULL. */
phrase palette_class(const swatch *of);
