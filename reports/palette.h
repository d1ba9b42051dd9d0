/* Gives each variant a place among its operation's, the same on every device. The place decides its
 * colour and marker, so those that matter most get colours of their own. */
#ifndef REPORTS_PALETTE_H
#define REPORTS_PALETTE_H

#include "harness/store/results.h"
#include "harness/util/units.h"

/* Its text belongs to the results. */
typedef struct swatch {
    const char *op, *variant, *kind;
    size_t wins, leads_kind; /* cases */
} swatch;

typedef struct palette {
    swatch *items; /* by operation, then place */
    size_t count;
} palette;

palette palette_of(const all_results *all);

/* The part of it for one operation. */
palette palette_for(const palette *whole, const char *op);

/* -1 for a variant that has no result. */
int palette_index(const palette *whole, const char *op, const char *variant);

/* The classes of style.css, such as "c3 m1". */
phrase palette_class(int index);

#endif
