#include "variants/fit/series.h"

#include <gputune/random.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Beyond this, squares of the values would overflow. */
static const double LARGEST_VALUE = 1e100;

static bool is_used(const series *table, int column) {
    for (int64_t i = 0; i < table->columns; i++)
        if (table->used[i] == column) return true;
    return false;
}

static gt_status use_named(series *table, const char *name, gt_error *error) {
    int column = 0;
    GT_TRY(gt_csv_find(table->file, name, &column, error));
    if (is_used(table, column)) return GT_FAIL(error, GT_INVALID, "columns names %s twice", name);
    table->used[table->columns++] = column;
    return GT_OK;
}

/* The whole list is tried as one name first, for a name with a comma in it. */
static gt_status use_listed(series *table, const char *list, gt_error *error) {
    if (use_named(table, list, NULL) == GT_OK) return GT_OK;
    while (*(list += strspn(list, ", "))) {
        const bool is_quoted = (*list == '"' || *list == '\'') && strchr(list + 1, *list);
        const size_t whole =
            is_quoted ? (size_t)(strchr(list + 1, *list) - list) + 1 : strcspn(list, ",");
        size_t length = is_quoted ? whole - 2 : whole;
        while (length > 0 && list[is_quoted + length - 1] == ' ') length--;
        char name[256];
        snprintf(name, sizeof name, "%.*s", (int)length, list + is_quoted);
        GT_TRY(use_named(table, name, error));
        list += whole;
    }
    return GT_OK;
}

static gt_status read_column(const gt_case *spec, const series *table, int column, double *out,
                             gt_error *error) {
    const bool takes_logs = gt_case_is(spec, "returns", "log");
    const int64_t skip = gt_case_int(spec, "skip");
    double value = 0;
    for (int64_t row = skip; row < gt_csv_rows(table->file); row++) {
        const double last = value;
        if (gt_csv_number(table->file, row, column, &value, error) != GT_OK) {
            const gt_error cause = error ? *error : (gt_error){""};
            return GT_FAIL(error, GT_INVALID,
                           "%s; mend it, %sor name the columns to use with columns=", cause.message,
                           row == 0 ? "leave that row out with skip=1, " : "");
        }
        if (takes_logs ? value <= 0 : fabs(value) > LARGEST_VALUE)
            return GT_FAIL(error, GT_INVALID, "%s: row %ld, column %s: %g is %s",
                           gt_case_text(spec, "series"), gt_csv_line(table->file, row),
                           gt_csv_name(table->file, column), value,
                           takes_logs ? "no price, and returns=log needs prices above zero; name "
                                        "the columns to use with columns="
                                      : "too large to square");
        if (!takes_logs)
            *out++ = value;
        else if (row > skip)
            *out++ = 100 * (log(value) - log(last));
    }
    return GT_OK;
}

gt_status series_open(const gt_case *spec, series *out, gt_error *error) {
    const char *path = gt_case_text(spec, "series"), *names = gt_case_text(spec, "columns");
    if (!gt_case_is_file(spec, "series")) {
        *out = (series){.rows = gt_case_int(spec, "rows"), .columns = gt_case_int(spec, "columns")};
        return GT_OK;
    }
    GT_TRY(gt_csv_open(path, &out->file, error));
    out->used = calloc((size_t)gt_csv_columns(out->file), sizeof *out->used);
    if (!out->used) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    if (names) GT_TRY(use_listed(out, names, error));
    for (int column = 0; !names && column < gt_csv_columns(out->file); column++)
        if (gt_csv_kind(out->file, column) == GT_COLUMN_NUMBERS) out->used[out->columns++] = column;
    if (out->columns == 0)
        return GT_FAIL(error, GT_INVALID,
                       "%s: its only numbers look like a row index or dates; name the columns to "
                       "use with columns=",
                       path);

    out->rows =
        gt_csv_rows(out->file) - gt_case_int(spec, "skip") - gt_case_is(spec, "returns", "log");
    if (out->rows < 0) out->rows = 0;
    out->values = malloc((size_t)(out->rows * out->columns + 1) * sizeof *out->values);
    if (!out->values) return GT_FAIL(error, GT_NO_MEMORY, "%s: out of memory", path);
    for (int64_t i = 0; i < out->columns; i++)
        GT_TRY(read_column(spec, out, out->used[i], out->values + i * out->rows, error));
    return GT_OK;
}

void series_close(series *table) {
    gt_csv_close(table->file);
    free(table->used);
    free(table->values);
}

static void simulate(uint64_t key, int64_t rows, double *out) {
    enum { BURN_IN = 500 };
    const double omega = 0.05, alpha = 0.1, beta = 0.85;
    double variance = omega / (1 - alpha - beta);
    for (int64_t t = -BURN_IN; t < rows; t++) {
        const double value = sqrt(variance) * gt_random_normal(key, (uint64_t)(t + BURN_IN));
        if (t >= 0) out[t] = value;
        variance = omega + alpha * value * value + beta * variance;
    }
}

void series_fill(const series *table, uint64_t seed, int round, double *out) {
    for (int64_t column = 0; column < table->columns; column++) {
        const int64_t first = column * table->rows;
        if (!table->file)
            simulate(gt_random_bits(gt_random_bits(seed, (uint64_t)round), (uint64_t)column),
                     table->rows, out + first);
        for (int64_t i = first; table->file && i < first + table->rows; i++)
            out[i] =
                round ? 0.5 * table->values[first] - 0.75 * table->values[i] : table->values[i];
    }
}

static void append(char *text, size_t size, const char *before, const char *name,
                   const char *after) {
    const size_t used = strlen(text);
    if (snprintf(text + used, size - used, "%s%s%s", before, name, after) >= (int)(size - used))
        memcpy(text + size - 4, "...", 4);
}

void series_describe(const series *table, char *text, size_t size) {
    static const char *const reasons[] = {[GT_COLUMN_NUMBERS] = " (not asked for)",
                                          [GT_COLUMN_ORDER] = " (a row index or dates)",
                                          [GT_COLUMN_TEXT] = " (text or dates)",
                                          [GT_COLUMN_EMPTY] = " (empty)"};
    text[0] = '\0';
    if (!table->file) return;
    /* The names of a wide table must leave room for those left out. */
    for (int64_t i = 0; i < table->columns; i++)
        append(text, size / 2,
               i ? ", " : "Columns used: ", gt_csv_name(table->file, table->used[i]), "");
    for (int column = 0, left_out = 0; column < gt_csv_columns(table->file); column++)
        if (!is_used(table, column))
            append(text, size - 128,
                   left_out++ ? ", " : ". Left out: ", gt_csv_name(table->file, column),
                   reasons[gt_csv_kind(table->file, column)]);
    const int64_t rows = gt_csv_rows(table->file);
    const long first = gt_csv_line(table->file, 0), last = gt_csv_line(table->file, rows - 1);
    char lines[128];
    snprintf(lines, sizeof lines, "lines %ld to %ld, with %ld blank among them.", first, last,
             last - first + 1 - (long)rows);
    append(text, size, ". The data is on ", lines, "");
}
