/* Where fit's table comes from: a simulation, or the columns of a file. */
#pragma once

#include "variants/fit/csv/table.h"

#include <gputune/op.h>

enum { SHORTEST_WINDOW = 10 };

typedef struct series {
    int64_t rows, columns;
    bool is_file;
    csv_table file; /* as returns */
} series;

/* `out` starts zeroed, and its file needs clearing even after a failure. */
gt_status series_open(const gt_case *spec, series *out, gt_error *error);

/* Round 1 simulates anew, or rescales and shifts the file's numbers. */
void series_fill(const series *table, uint64_t seed, int round, double *out);
