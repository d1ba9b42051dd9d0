/* Reads the numbers of the series in use, a date at a time. */
#include "variants/fit/csv/numerals.h"
#include "variants/fit/csv/select.h"
#include "variants/fit/csv/times.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Beyond this, squares of the values would overflow. */
static const double LARGEST_VALUE = 1e100;

/* The decimal mark is the one that the first number to read only one way has. Failing that, a price
 * such as 1,034 beside one such as 987 shows it, by which reading is nearer. */
static char find_decimal_mark(const sheet *s) {
    char by_neighbour = 0;
    for (size_t i = 0; i < s->record_count; i++) {
        const record *r = &s->records[i];
        for (int c = 0; c < s->width; c++) {
            const char *text = sheet_cell(s, r->row, c);
            if (s->columns[c].kind != NUMBER_COLUMN || !strpbrk(text, ".,")) continue;
            double with_point = 0, with_comma = 0, plain = 0;
            const bool by_point = numeral_read(text, '.', &with_point);
            if (by_point != numeral_read(text, ',', &with_comma)) return by_point ? '.' : ',';
            if (!by_point || by_neighbour || !s->settings.has_prices) continue;
            for (size_t j = i > s->group_count ? i - s->group_count : 0;
                 j <= i + s->group_count && j < s->record_count; j++) {
                const char *other = sheet_cell(s, s->records[j].row, c);
                if (s->records[j].group == r->group && !strpbrk(other, ".,") &&
                    numeral_read(other, '.', &plain) && plain > 0)
                    by_neighbour =
                        fabs(log(with_point / plain)) < fabs(log(with_comma / plain)) ? '.' : ',';
            }
        }
    }
    return by_neighbour;
}

/* Where the file does not show its decimal mark, 1.234 is taken as it stands, but for a file with
 * semicolons. Prices that are all marked alike give the same returns either way. */
static bool is_ambiguous(const sheet *s, const char *text) {
    return !s->decimal_mark && !s->settings.has_prices &&
           strpbrk(text, s->cells.delimiter == ';' ? ".," : ",");
}

static gt_status read_value(const sheet *s, const char *text, double *out, gt_error *error) {
    if (is_missing(text))
        return GT_FAIL(error, GT_INVALID,
                       "the value is missing; mend it, leave out rows at the top with skip=, or "
                       "name the columns to use with columns=");
    if (!numeral_read(text, (char)(s->decimal_mark ? s->decimal_mark : '.'), out))
        return GT_FAIL(error, GT_INVALID, "'%.40s' is not a finite number%s", text,
                       numeral_read(text, s->decimal_mark == ',' ? '.' : ',', out)
                           ? " with the decimal mark of the others; mend it, or give decimal="
                           : "; mend it, give header=LINE or footer=ROWS if the row is not data, "
                             "or name the columns to use with columns=");
    if (is_ambiguous(s, text))
        return GT_FAIL(error, GT_INVALID,
                       "'%.40s' may have a decimal mark or a thousands separator: give "
                       "decimal=point or decimal=comma, or returns=log if these are prices",
                       text);
    if (s->settings.has_prices && *out <= 0)
        return GT_FAIL(error, GT_INVALID,
                       "%g is no price, and returns=log needs prices above zero; name the columns "
                       "to use with columns=",
                       *out);
    return fabs(*out) <= LARGEST_VALUE
               ? GT_OK
               : GT_FAIL(error, GT_INVALID, "%g is too large to square", *out);
}

static bool has_no_values(const sheet *s, size_t row) {
    for (int c = 0; c < s->width; c++)
        if (s->columns[c].kind == NUMBER_COLUMN && !is_missing(sheet_cell(s, row, c))) return false;
    return true;
}

/* Finds each group's row among the records that share the time of the one at `start`, and gives the
 * index of the next time's. */
static size_t gather_rows(const sheet *s, size_t start, size_t *rows) {
    size_t next = start;
    for (size_t group = 0; group < s->group_count; group++) {
        const bool has_row = next < s->record_count && s->records[next].group == group &&
                             times_compare(&s->records[next], &s->records[start]) == 0;
        rows[group] = has_row ? s->records[next++].row : NO_ROW;
    }
    return next;
}

/* A date with no values at all is a day when the market was closed. */
static bool is_closed(const sheet *s, const size_t *rows) {
    for (const sheet_series *each = s->used; each < s->used + s->used_count; each++) {
        const size_t row = rows[each->group];
        if (row != NO_ROW && (s->date_column < 0 || !is_missing(sheet_cell(s, row, each->column)) ||
                              !has_no_values(s, row)))
            return false;
    }
    return true;
}

/* 1.5% and 0.015 are not in one unit. `seen` holds one more than the last row without the sign,
 * and than the last with it. */
static gt_status check_unit(const sheet *s, size_t row, const char *text, size_t *seen,
                            gt_error *error) {
    const bool has_sign = strchr(text, '%');
    seen[has_sign] = row + 1;
    if (!seen[!has_sign]) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "'%.40s' has %s per cent sign, unlike row %ld: write them all one way", text,
                   has_sign ? "a" : "no", sheet_line(s, seen[!has_sign] - 1));
}

static gt_status read_rows(sheet *s, size_t *rows, size_t *units, size_t room, csv_table *out,
                           gt_error *error) {
    for (size_t start = 0, next = 0; start < s->record_count; start = next) {
        next = gather_rows(s, start, rows);
        if (is_closed(s, rows)) {
            if (s->closed_count++ == 0) s->first_closed = s->records[start].row;
            continue;
        }
        for (size_t i = 0; i < s->used_count; i++)
            if (rows[s->used[i].group] == NO_ROW)
                return GT_FAIL(
                    error, GT_INVALID,
                    "%s, in column %s, has no row to match row %ld; add one, or name the series to "
                    "use with columns=, or give by=none if the rows are all one series",
                    out->names[i], s->columns[s->by_column].name,
                    sheet_line(s, s->records[start].row));
        for (size_t i = 0; i < s->used_count; i++) {
            const size_t row = rows[s->used[i].group];
            const char *text = sheet_cell(s, row, s->used[i].column);
            double *value = &out->values[i * room + (size_t)out->rows];
            gt_status status = read_value(s, text, value, error);
            if (status == GT_OK && *value != 0)
                status = check_unit(s, row, text, units + 2 * i, error);
            if (status != GT_OK)
                return GT_CONTEXT(error, status, "row %ld, column %s", sheet_line(s, row),
                                  out->names[i]);
        }
        out->rows++;
    }
    return GT_OK;
}

gt_status sheet_read_values(sheet *s, csv_table *out, gt_error *error) {
    s->decimal_mark =
        (char)(s->settings.decimal_mark ? s->settings.decimal_mark : find_decimal_mark(s));
    /* A date that is kept has a row for every series, so any one group's rows are enough room. */
    size_t room = 0;
    for (size_t i = 0; i < s->record_count; i++) room += s->records[i].group == s->used[0].group;
    size_t *rows = calloc(s->group_count, sizeof *rows),
           *units = calloc(2 * s->used_count, sizeof *units);
    out->values = calloc(room + 1, s->used_count * sizeof *out->values);
    const gt_status status = rows && units && out->values
                                 ? read_rows(s, rows, units, room, out, error)
                                 : GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    free(rows);
    free(units);
    for (size_t i = 1; status == GT_OK && (size_t)out->rows < room && i < s->used_count; i++)
        memmove(out->values + i * (size_t)out->rows, out->values + i * room,
                (size_t)out->rows * sizeof *out->values);
    return status;
}
