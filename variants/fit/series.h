/* Where fit's table comes from: a simulation, or the columns of a file. */
#pragma once

#include "variants/fit/csv/table.h"

#include <gputune/op.h>

typedef struct series {
    int64_t rows, columns;
    bool is_file, is_for_garch;
    csv_table file; /* as returns */
} series;

/* With `needs_returns`, prices are refused. `out` starts zeroed, and its file needs clearing even
 * after a failure. */
gt_status series_open(const gt_case *spec, bool needs_returns, series *out, gt_error *error);

/* Round 1 simulates anew, or changes the file's numbers. */
void series_fill(const series *table, uint64_t seed, int round, double *out);
