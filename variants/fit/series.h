/* Where fit's table comes from: a simulation, or the columns of a CSV file. */
#ifndef VARIANTS_FIT_SERIES_H
#define VARIANTS_FIT_SERIES_H

#include <gputune/csv.h>
#include <gputune/op.h>

typedef struct series {
    int64_t rows, columns;
    /* These are for a file. */
    gt_csv *file;
    int *used;      /* the file's column for each of ours */
    double *values; /* column by column, as returns */
} series;

/* `out` starts zeroed, and needs closing even after a failure. */
gt_status series_open(const gt_case *spec, series *out, gt_error *error);
void series_close(series *table);

/* Round 1 simulates anew, or rescales and shifts the file's numbers. */
void series_fill(const series *table, uint64_t seed, int round, double *out);

/* Names the file's columns that are used, and those left out with the reason, and the lines of its
 * data. Empty for a simulation. */
void series_describe(const series *table, char *text, size_t size);

#endif
