#include "variants/fit/array_series.h"

#include <gputune/array_file.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct matrix {
    const gt_array_info *info;
    int64_t rows, columns;
    double *values; /* row by row */
    bool *is_used;  /* of each column */
} matrix;

static gt_status load(gt_array_file *file, const char *source, matrix *out, gt_error *error) {
    const gt_array_info *info = out->info = gt_array_file_info(file);
    if (info->squeezed_rank < 1 || info->squeezed_rank > 2)
        return GT_FAIL(
            error, GT_INVALID,
            "%s: its shape is %s, and it must be (rows, columns), with a series in each column",
            source, info->shape_text);
    out->rows = info->squeezed[0];
    out->columns = info->squeezed_rank == 2 ? info->squeezed[1] : 1;
    /* Reading nothing loads the array, and refuses a sparse one that is too large to fill in. */
    GT_TRY(gt_array_file_read(file, GT_MATRIX_PAGES, 0, 0, GT_F64, NULL, error));
    out->values = calloc((size_t)(out->rows * out->columns), sizeof *out->values);
    out->is_used = calloc((size_t)out->columns, sizeof *out->is_used);
    return out->values && out->is_used ? GT_OK : GT_FAIL(error, GT_NO_MEMORY, "out of memory");
}

static gt_status take_column(const matrix *from, int64_t column, const csv_settings *settings,
                             csv_table *out, gt_error *error) {
    char *name = out->names[out->columns];
    double *values = out->values + out->columns++ * out->rows;
    snprintf(name, CSV_NAME_SIZE, "c%" PRId64, column + 1);
    if (from->is_used[column]) return GT_FAIL(error, GT_INVALID, "columns names %s twice", name);
    from->is_used[column] = true;
    for (int64_t i = 0; i < out->rows; i++) {
        values[i] = from->values[i * from->columns + column];
        const char *fault = settings->has_prices && values[i] <= 0
                                ? "is no price, and returns=log needs prices above zero"
                            : fabs(values[i]) > LARGEST_VALUE ? "is too large to square"
                                                              : NULL;
        if (fault)
            return GT_FAIL(error, GT_INVALID, "row %" PRId64 ", column %s: %g %s",
                           settings->skip + i + from->info->is_matlab, name, values[i], fault);
    }
    return GT_OK;
}

static gt_status take_columns(const matrix *from, const csv_settings *settings, csv_table *out,
                              gt_error *error) {
    const char *list = settings->columns;
    /* There is room for one more, which is refused as a repeat. */
    out->names = calloc((size_t)from->columns + 1, sizeof *out->names);
    out->values = calloc((size_t)((from->columns + 1) * out->rows), sizeof *out->values);
    if (!out->names || !out->values) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    for (int64_t column = 0; !list && column < from->columns; column++)
        GT_TRY(take_column(from, column, settings, out, error));
    while (list && (*(list += strspn(list, ", ")) || out->columns == 0)) {
        char *end = NULL;
        const int64_t number = *list == 'c' || *list == 'C' ? strtoll(list + 1, &end, 10) : 0;
        if (number < 1 || number > from->columns || !strchr(", ", *end))
            return GT_FAIL(error, GT_INVALID,
                           "columns=%.80s: its columns are named c1 to c%" PRId64,
                           settings->columns, from->columns);
        GT_TRY(take_column(from, number - 1, settings, out, error));
        list = end;
    }
    return GT_OK;
}

static gt_status read_table(gt_array_file *file, const char *source, const csv_settings *settings,
                            int least_rows, matrix *from, csv_table *out, gt_error *error) {
    GT_TRY(load(file, source, from, error));
    out->rows = from->rows - settings->skip - settings->footer;
    if (out->rows < least_rows)
        return GT_FAIL(error, GT_INVALID,
                       "%s: its shape is %s, and it must be (rows, columns), with a series in each "
                       "column and at least %d rows to fit",
                       source, from->info->shape_text, least_rows);
    GT_TRY(gt_array_file_read(file, GT_MATRIX_PAGES, settings->skip * from->columns,
                              out->rows * from->columns, GT_F64, from->values, error));
    const gt_status status = take_columns(from, settings, out, error);
    if (status != GT_OK) return GT_CONTEXT(error, status, "%s", source);
    snprintf(out->summary, sizeof out->summary,
             "Used %" PRId64 " of the %" PRId64 " columns as series, and %" PRId64
             " of the %" PRId64 " rows, oldest first.",
             out->columns, from->columns, out->rows, from->rows);
    return GT_OK;
}

gt_status array_series_read(const char *source, const csv_settings *settings, int least_rows,
                            csv_table *out, gt_error *error) {
    gt_array_file *file = NULL;
    matrix from = {0};
    if (settings->delimiter || settings->decimal_mark || settings->dates ||
        settings->is_header_set || settings->where)
        return GT_FAIL(error, GT_INVALID,
                       "%s: delimiter, decimal, dates, header and where are only for CSV files",
                       source);
    GT_TRY(gt_array_file_open(source, &file, error));
    const gt_status status = read_table(file, source, settings, least_rows, &from, out, error);
    gt_array_file_close(file);
    free(from.values);
    free(from.is_used);
    return status;
}
