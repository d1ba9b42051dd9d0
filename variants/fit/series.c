#include "variants/fit/series.h"

#include "variants/fit/array_series.h"
#include "variants/fit/csv/cells.h"
#include "variants/fit/fit.h"
#include "variants/fit/prices.h"

#include <gputune/array_file.h>
#include <gputune/random.h>

#include <math.h>

/* The place, from 1, of the axis's value among its choices; 0 if it has no value. */
static int choice_of(const gt_case *spec, const char *name) {
    const gt_axis *axis = NULL;
    if (gt_case_find_axis(spec, name, &axis, NULL) != GT_OK) return 0;
    for (int i = 0; axis->choices[i]; i++)
        if (gt_case_is(spec, name, axis->choices[i])) return i + 1;
    return 0;
}

static csv_settings settings_of(const gt_case *spec) {
    static const char delimiters[] = {0, ',', ';', '\t', '|', ' ', NO_DELIMITER},
                      marks[] = {0, '.', ','};
    return (csv_settings){.delimiter = delimiters[choice_of(spec, "delimiter")],
                          .decimal_mark = marks[choice_of(spec, "decimal")],
                          .dates = (date_order)choice_of(spec, "dates"),
                          .is_header_set = gt_case_text(spec, "header") != NULL,
                          .is_footer_set = gt_case_text(spec, "footer") != NULL,
                          .header = gt_case_int(spec, "header"),
                          .footer = gt_case_int(spec, "footer"),
                          .skip = gt_case_int(spec, "skip"),
                          .columns = gt_case_text(spec, "columns"),
                          .where = gt_case_text(spec, "where"),
                          .has_prices = gt_case_is(spec, "returns", "log")};
}

static void take_log_returns(csv_table *table) {
    if (table->rows == 0) return;
    double *out = table->values;
    for (int64_t column = 0; column < table->columns; column++) {
        const double *prices = table->values + column * table->rows;
        for (int64_t row = 1; row < table->rows; row++)
            *out++ = 100 * (log(prices[row]) - log(prices[row - 1]));
    }
    table->rows--;
}

static gt_status refuse_prices(const char *path, const csv_table *table, gt_error *error) {
    for (int64_t i = 0; i < table->columns && table->rows >= SHORTEST_GARCH_WINDOW; i++)
        if (looks_like_prices(table->values + i * table->rows, table->rows))
            return GT_FAIL(
                error, GT_INVALID,
                "%s: column %s looks like prices, not returns: it stays above zero, and each value "
                "is near the last. Give returns=log to fit the returns of prices, columns= to use "
                "other columns, or returns=unchecked to fit the values as they are",
                path, table->names[i]);
    return GT_OK;
}

gt_status series_open(const gt_case *spec, bool needs_returns, series *out, gt_error *error) {
    out->is_for_garch = !has_own_loss(spec);
    out->is_file = gt_case_is_file(spec, "series");
    if (!out->is_file) {
        out->rows = gt_case_int(spec, "rows");
        out->columns = gt_case_int(spec, "columns");
        return GT_OK;
    }
    const char *path = gt_case_text(spec, "series");
    const csv_settings settings = settings_of(spec);
    GT_TRY(gt_is_array_file(path)
               ? array_series_read(path, &settings, out->is_for_garch ? SHORTEST_GARCH_WINDOW : 1,
                                   &out->file, error)
               : csv_table_read(path, &settings, &out->file, error));
    if (settings.has_prices) take_log_returns(&out->file);
    out->rows = out->file.rows;
    out->columns = out->file.columns;
    return needs_returns && gt_case_is(spec, "returns", "given")
               ? refuse_prices(path, &out->file, error)
               : GT_OK;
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

/* GARCH takes any scale and shift. A user's loss may need whole or positive numbers, so it gets the
 * same rows: from a third of the way down, and with the first eighth of those again at the end. */
static double changed(const series *table, const double *column, int64_t row) {
    const int64_t rows = table->rows;
    return table->is_for_garch ? 0.5 * column[0] - 0.75 * column[row]
                               : column[(row % (rows - rows / 8) + (rows + 2) / 3) % rows];
}

void series_fill(const series *table, uint64_t seed, int round, double *out) {
    for (int64_t column = 0; column < table->columns; column++, out += table->rows) {
        if (!table->is_file) {
            simulate(gt_random_bits(gt_random_bits(seed, (uint64_t)round), (uint64_t)column),
                     table->rows, out);
            continue;
        }
        const double *values = table->file.values + column * table->rows;
        for (int64_t row = 0; row < table->rows; row++)
            out[row] = round ? changed(table, values, row) : values[row];
    }
}
