/* The series in a .npy, .npz or .mat file: the columns of a matrix, or one vector, oldest first. */
#pragma once

#include "variants/fit/csv/table.h"

/* As csv_table_read. The columns are named c1, c2 and so on. Of the settings, only `columns`,
 * `skip`, `footer` and `has_prices` apply. */
gt_status array_series_read(const char *source, const csv_settings *settings, int least_rows,
                            csv_table *out, gt_error *error);
