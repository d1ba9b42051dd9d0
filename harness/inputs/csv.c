/* Finds the table in a file's cells: where its data starts and ends, and what each column holds. */
#include <gputune/csv.h>

#include "harness/core/text.h"
#include "harness/inputs/cells.h"
#include "harness/inputs/numerals.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct heading {
    const char *name;
    char position[16]; /* "c1" */
    char decimal_mark;
    gt_column_kind kind;
} heading;

struct gt_csv {
    char *path;
    cells cells;
    size_t first, end; /* the rows of data */
    int width;
    heading *columns;
};

static bool is_number(const gt_csv *t, size_t row, int c, double *out) {
    return numeral_read(cell_at(&t->cells, row, c), t->columns[c].decimal_mark, out);
}

/* A column holds numbers if they outnumber its words. It has the decimal mark that reads more of
 * them; where both read all, the mark that is there is decimal. */
static void classify(gt_csv *t, int c, size_t first) {
    size_t by_point = 0, by_comma = 0, filled = 0;
    bool has_point = false;
    for (size_t row = first; row < t->end; row++) {
        const char *text = cell_at(&t->cells, row, c);
        const bool reads = numeral_read(text, '.', &(double){0});
        by_point += reads;
        by_comma += numeral_read(text, ',', &(double){0});
        filled += !numeral_is_missing(text);
        has_point = has_point || (reads && strchr(text, '.'));
    }
    t->columns[c].decimal_mark =
        by_point > by_comma || (by_point == by_comma && has_point) ? '.' : ',';
    t->columns[c].kind = filled == 0 ? GT_COLUMN_EMPTY
                         : 2 * (by_point > by_comma ? by_point : by_comma) > filled
                             ? GT_COLUMN_NUMBERS
                             : GT_COLUMN_TEXT;
}

/* What a row has under the columns of numbers, and whether it has a word over a column of dates. */
typedef struct tally {
    int numbers, words, gaps;
    bool names_dates;
} tally;

static bool has_digit(const char *text) { return strpbrk(text, "0123456789") != NULL; }

static tally tally_of(const gt_csv *t, size_t row) {
    tally found = {0};
    for (int c = 0; c < t->width; c++) {
        const char *text = cell_at(&t->cells, row, c);
        if (t->columns[c].kind == GT_COLUMN_NUMBERS)
            ++*(is_number(t, row, c, &(double){0}) ? &found.numbers
                : numeral_is_missing(text)         ? &found.gaps
                                                   : &found.words);
        else if (row + 2 < t->end && !has_digit(text) &&
                 isdigit((unsigned char)*cell_at(&t->cells, row + 1, c)) &&
                 isdigit((unsigned char)*cell_at(&t->cells, row + 2, c)))
            found.names_dates = true;
    }
    return found;
}

/* A header may be numbers: tickers beside "Date", or 0, 1, 2 as pandas writes them. */
static bool counts_columns(const gt_csv *t, size_t row) {
    const int skipped = cell_at(&t->cells, row, 0)[0] == '\0';
    for (int c = skipped; c < t->width; c++) {
        char expected[16];
        snprintf(expected, sizeof expected, "%d", c - skipped);
        if (strcmp(cell_at(&t->cells, row, c), expected) != 0) return false;
    }
    return t->width > 1;
}

static bool is_data(const gt_csv *t, size_t row) {
    const tally found = tally_of(t, row);
    if (found.names_dates || counts_columns(t, row)) return false;
    if (found.numbers > 0)
        return found.numbers >= found.words && (found.words == 0 || row > 0) &&
               2 * t->cells.rows[row].fields > t->width;
    /* With every number missing, it is data if it says so, or has its date. */
    const char *first = cell_at(&t->cells, row, 0);
    return found.words == 0 && t->cells.rows[row].fields >= t->width &&
           (numeral_is_missing(first) || isdigit((unsigned char)*first));
}

/* A note under the table, such as its source. */
static bool is_footer(const gt_csv *t, size_t row) {
    const char *text = cell_at(&t->cells, row, 0);
    return t->width > 1 && t->cells.rows[row].count == 1 && !numeral_is_missing(text) &&
           !strchr("+-.0123456789", *text);
}

static bool is_named_for_order(const char *name) {
    static const char *const names[] = {"date",      "datetime", "datum", "time",
                                        "timestamp", "year",     "month", "day",
                                        "index",     "id",       "obs",   "rownames"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcasecmp(name, names[i]) == 0) return true;
    return false;
}

/* Whole numbers that only rise, only fall, or are all dates. Under a name such as "time" they may
 * repeat, or have fractions if they only rise; prices under "index" do neither. */
static bool gives_order(const gt_csv *t, int c) {
    bool whole = true, rises = true, falls = true, dates = true;
    double value = 0, last = NAN;
    for (size_t row = t->first; row < t->end; row++) {
        if (!is_number(t, row, c, &value)) continue;
        whole = whole && value == floor(value);
        dates = dates && numeral_is_date(value);
        rises = rises && !(value <= last);
        falls = falls && !(value >= last);
        last = value;
    }
    if (!is_named_for_order(t->columns[c].name))
        return whole && (rises || falls || dates) && t->end - t->first > 2 &&
               !(dates && !rises && !falls && last < 1e4);
    return rises || falls || (whole && strcasecmp(t->columns[c].name, "index") != 0);
}

static gt_status name_columns(gt_csv *t, gt_error *error) {
    const cell_row *above = t->first > 0 ? &t->cells.rows[t->first - 1] : NULL;
    const tally over = above ? tally_of(t, t->first - 1) : (tally){0};
    /* R leaves the row names without a name, and does not even leave a place for one. */
    const int shift = above && t->width > 2 && above->fields == t->width - 1 &&
                      above->count == above->fields && t->cells.rows[t->first].count == t->width;
    const bool is_header = above && (shift || over.words + over.numbers >= over.gaps) &&
                           (above->count > 1 || t->cells.rows[t->first].count == 1);
    for (int c = 0; c < t->width; c++) {
        heading *own = &t->columns[c];
        snprintf(own->position, sizeof own->position, "c%d", c + 1);
        own->name = is_header && c >= shift && cell_at(&t->cells, t->first - 1, c - shift)[0]
                        ? cell_at(&t->cells, t->first - 1, c - shift)
                        : own->position;
        classify(t, c, t->first);
        if (own->kind == GT_COLUMN_NUMBERS && gives_order(t, c)) own->kind = GT_COLUMN_ORDER;
    }
    for (const cell_row *row = t->cells.rows + t->first; row < t->cells.rows + t->end; row++)
        if (row->count > t->width)
            return GT_FAIL(error, GT_INVALID, "%s:%ld: the row has %d cells, and the others %d",
                           t->path, row->line, row->count, t->width);
    return GT_OK;
}

static gt_status find_table(gt_csv *t, gt_error *error) {
    GT_TRY(cells_read(t->path, &t->cells, error));
    t->end = t->cells.row_count;
    if (t->end == 0) return GT_FAIL(error, GT_INVALID, "%s: the file is empty", t->path);
    t->width = cells_usual_width(&t->cells);
    t->columns = calloc((size_t)t->width, sizeof *t->columns);
    if (!t->columns) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    while (t->end > 1 && is_footer(t, t->end - 1)) t->end--;
    bool has_numbers = false;
    for (int c = 0; c < t->width; c++) {
        classify(t, c, t->end / 4);
        has_numbers = has_numbers || t->columns[c].kind == GT_COLUMN_NUMBERS;
    }
    while (has_numbers && t->first < t->end && !is_data(t, t->first)) t->first++;
    if (!has_numbers || t->first == t->end)
        return GT_FAIL(error, GT_INVALID,
                       "%s: it has no column of numbers; cells must have commas, semicolons or "
                       "tabs between them",
                       t->path);
    return name_columns(t, error);
}

gt_status gt_csv_open(const char *path, gt_csv **out, gt_error *error) {
    gt_csv *t = calloc(1, sizeof *t);
    if (t) t->path = strdup(path);
    const gt_status status =
        t && t->path ? find_table(t, error) : GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    if (status == GT_OK)
        *out = t;
    else
        gt_csv_close(t);
    return status;
}

void gt_csv_close(gt_csv *table) {
    if (!table) return;
    cells_clear(&table->cells);
    free(table->columns);
    free(table->path);
    free(table);
}

int64_t gt_csv_rows(const gt_csv *table) { return (int64_t)(table->end - table->first); }

int gt_csv_columns(const gt_csv *table) { return table->width; }

const char *gt_csv_name(const gt_csv *table, int column) { return table->columns[column].name; }

gt_column_kind gt_csv_kind(const gt_csv *table, int column) { return table->columns[column].kind; }

long gt_csv_line(const gt_csv *table, int64_t row) {
    return table->cells.rows[table->first + (size_t)row].line;
}

gt_status gt_csv_find(const gt_csv *table, const char *name, int *column, gt_error *error) {
    for (int pass = 0; pass < 3; pass++) {
        for (*column = 0; *column < table->width; ++*column) {
            const heading *own = &table->columns[*column];
            if ((pass == 0 ? strcmp(name, own->name)
                           : strcasecmp(name, pass == 1 ? own->name : own->position)) == 0)
                return GT_OK;
        }
    }
    gt_text_options options = {.given = name};
    for (int c = 0; c < table->width; c++) gt_text_offer(&options, table->columns[c].name);
    gt_text_unknown(&options, "column", error);
    return GT_CONTEXT(error, GT_INVALID, "%s", table->path);
}

gt_status gt_csv_number(const gt_csv *table, int64_t row, int column, double *out,
                        gt_error *error) {
    if (is_number(table, table->first + (size_t)row, column, out)) return GT_OK;
    const char *text = cell_at(&table->cells, table->first + (size_t)row, column);
    if (numeral_is_missing(text))
        gt_error_set(error, "the value is missing");
    else
        gt_error_set(error, "'%.40s' is not a finite number", text);
    return GT_CONTEXT(error, GT_INVALID, "%s: row %ld, column %s", table->path,
                      gt_csv_line(table, row), table->columns[column].name);
}
