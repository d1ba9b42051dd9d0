/* Chooses the columns and the rows to fit. */
#include "variants/fit/csv/numerals.h"
#include "variants/fit/csv/sheet.h"
#include <gputune/text.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The ways in which a name may match, from the best. Either half of Close:AAA matches it. */
typedef enum match { EXACTLY, IN_ANY_CASE, BY_POSITION, BY_HALF, MATCHES } match;

static bool matches(const sheet *s, int column, const char *wanted, match how) {
    const char *name = s->columns[column].name, *colon = strchr(name, ':');
    if (how == EXACTLY) return strcmp(wanted, name) == 0;
    if (how == IN_ANY_CASE) return strcasecmp(wanted, name) == 0;
    if (how == BY_HALF)
        return colon && (strcasecmp(wanted, colon + 1) == 0 ||
                         (strlen(wanted) == (size_t)(colon - name) &&
                          strncasecmp(wanted, name, strlen(wanted)) == 0));
    char position[16];
    snprintf(position, sizeof position, "c%d", column + 1);
    return strcasecmp(wanted, position) == 0;
}

/* Finds the first column that matches best, and how it does. */
static gt_status find_column(const sheet *s, const char *name, int *column, match *how,
                             gt_error *error) {
    for (*how = EXACTLY; *how < MATCHES; ++*how)
        for (*column = 0; *column < s->width; ++*column)
            if (matches(s, *column, name, *how)) return GT_OK;
    const char **names = calloc((size_t)s->width + 1, sizeof *names);
    if (!names) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    for (int c = 0; c < s->width; c++) names[c] = s->columns[c].name;
    gt_error_unknown(error, "column", name, names);
    free(names);
    return GT_INVALID;
}

static void use(sheet *s, int column) {
    s->columns[column].is_used = true;
    s->used[s->used_count++] = column;
}

static gt_status use_named(sheet *s, const char *name, gt_error *error) {
    int column = 0;
    match how = EXACTLY;
    GT_TRY(find_column(s, name, &column, &how, error));
    for (; column < s->width; column++) {
        if (!matches(s, column, name, how)) continue;
        if (s->columns[column].is_used)
            return GT_FAIL(error, GT_INVALID, "columns names %s twice", s->columns[column].name);
        use(s, column);
    }
    return GT_OK;
}

/* The whole list is tried as one name first, for a name with a comma in it. */
static gt_status use_listed(sheet *s, const char *list, gt_error *error) {
    if (use_named(s, list, NULL) == GT_OK) return GT_OK;
    while (*(list += strspn(list, ", "))) {
        const bool is_quoted = (*list == '"' || *list == '\'') && strchr(list + 1, *list);
        const size_t whole =
            is_quoted ? (size_t)(strchr(list + 1, *list) - list) + 1 : strcspn(list, ",");
        size_t length = is_quoted ? whole - 2 : whole;
        while (length > 0 && list[is_quoted + length - 1] == ' ') length--;
        char name[CSV_NAME_SIZE];
        snprintf(name, sizeof name, "%.*s", (int)length, list + is_quoted);
        GT_TRY(use_named(s, name, error));
        list += whole;
    }
    return GT_OK;
}

/* A date with no values at all is a day when the market was closed. */
static bool is_closed(const sheet *s, size_t row) {
    for (int c = 0; c < s->width; c++)
        if ((s->columns[c].is_used || s->columns[c].role == NUMBER) &&
            !is_missing(sheet_cell(s, row, c)))
            return false;
    return sheet_has_key(s, row) && s->columns[s->key].role != INDEX;
}

/* By its name; or with no dates to go by, because its first word comes again. */
static bool may_hold_tickers(const sheet *s, int column) {
    if (s->settings.dates == NO_DATES || s->columns[column].role == DATE) return false;
    if (is_one_of(s->columns[column].name, WORDS("ticker", "<ticker>", "symbol"))) return true;
    if (s->columns[column].role != TEXT || (s->key >= 0 && s->columns[s->key].role != INDEX))
        return false;
    const char *first = sheet_cell(s, s->records->row, column);
    for (const record *r = s->records + 1; r < s->records + s->record_count; r++)
        if (strcmp(sheet_cell(s, r->row, column), first) == 0) return true;
    return false;
}

/* A long table's dates repeat, and give it away. This finds one whose dates do not. */
static gt_status check_one_ticker(const sheet *s, gt_error *error) {
    for (int c = 0; c < s->width; c++) {
        const char *name = s->columns[c].name, *first = sheet_cell(s, s->records->row, c);
        if (!may_hold_tickers(s, c)) continue;
        for (const record *r = s->records; r < s->records + s->record_count; r++)
            if (*sheet_cell(s, r->row, c) && strcmp(sheet_cell(s, r->row, c), first) != 0)
                return GT_FAIL(
                    error, GT_INVALID,
                    "row %ld starts another ticker, so this is a long table. Choose one "
                    "ticker, as with where=%s:%.40s, or give dates=none if the rows are one series",
                    sheet_line(s, r->row), name, first);
    }
    return GT_OK;
}

static gt_status select_rows(sheet *s, gt_error *error) {
    const char *where = s->settings.where, *colon = where ? strchr(where, ':') : NULL;
    int column = 0;
    if (where) {
        if (!colon) return GT_FAIL(error, GT_INVALID, "where takes COLUMN:VALUE, as in Ticker:AAA");
        char name[CSV_NAME_SIZE];
        snprintf(name, sizeof name, "%.*s", (int)(colon - where), where);
        GT_TRY(find_column(s, name, &column, &(match){0}, error));
        if (s->columns[column].role == NUMBER) s->columns[column].role = TEXT;
    }
    for (size_t row = s->first + (size_t)s->settings.skip; row < s->end; row++) {
        if (where && strcmp(sheet_cell(s, row, column), colon + 1) != 0) continue;
        if (!is_closed(s, row))
            s->records[s->record_count++] = (record){.row = row};
        else if (s->closed_count++ == 0)
            s->first_closed = row;
    }
    if (s->record_count > 0) return check_one_ticker(s, error);
    return GT_FAIL(error, GT_INVALID, "no row of values is left by %s=", where ? "where" : "skip");
}

gt_status sheet_select(sheet *s, gt_error *error) {
    s->used = calloc((size_t)s->width, sizeof *s->used);
    s->records = calloc(s->end - s->first, sizeof *s->records);
    if (!s->used || !s->records) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    if (s->settings.columns) {
        GT_TRY(use_listed(s, s->settings.columns, error));
        sheet_classify_columns(s); /* since one that is asked for may have been taken for labels */
    }
    const gt_status status = select_rows(s, error);
    for (int c = 0; !s->settings.columns && c < s->width; c++)
        if (s->columns[c].role == NUMBER) use(s, c);
    if (s->used_count > 0) return status;
    return GT_FAIL(error, GT_INVALID,
                   "its only numbers look like a row index or dates; name the columns to use with "
                   "columns=");
}
