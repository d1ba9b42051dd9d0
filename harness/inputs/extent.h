/* Where the table lies among a file's rows, between any titles and header above it and notes or
 * totals below. A row that might be data counts as data, so that a bad value is refused and not
 * dropped. */
#ifndef HARNESS_INPUTS_EXTENT_H
#define HARNESS_INPUTS_EXTENT_H

#include "harness/inputs/cells.h"

typedef struct extent {
    size_t first, end; /* the rows of data; equal if there are none */
    int width;
    bool has_header;
    size_t header;
    int key; /* a column of dates or row numbers, or -1 */
} extent;

extent extent_of(const cells *table);

#endif
