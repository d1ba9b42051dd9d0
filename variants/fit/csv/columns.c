/* Finds what each column holds, and which one labels the rows. */
#include "variants/fit/csv/dates.h"
#include "variants/fit/csv/numerals.h"
#include "variants/fit/csv/sheet.h"

#include <math.h>
#include <string.h>

kind kind_of_cell(const char *text) {
    if (is_missing(text)) return EMPTY;
    if (is_numeral(text)) return strspn(text, DIGITS) >= 6 && is_date(text) ? DATE : NUMBER;
    if (is_failed_number(text)) return NUMBER;
    if (!strpbrk(text, DIGITS)) return TEXT;
    return is_date(text) ? DATE : time_read(text, &(double){0}) ? TIME : CODE;
}

/* By a vote of evenly spaced rows that hold a number. A series may be mostly gaps. */
static kind usual_kind(const sheet *s, int column) {
    enum { VOTERS = 50 };
    size_t votes[KINDS] = {0};
    for (size_t row = s->first; row < s->end; row += 1 + (s->end - s->first) / VOTERS)
        if (sheet_row_has(s, row, is_numeral)) votes[kind_of_cell(sheet_cell(s, row, column))]++;
    kind usual = NUMBER;
    for (kind other = TEXT; other < KINDS; other++)
        if (votes[other] > votes[usual]) usual = other;
    return !votes[usual] || (usual != NUMBER && votes[EMPTY] > votes[usual]) ? EMPTY : usual;
}

/* Numbers are labels if they are whole under a label's name, or if they only rise or only fall, as
 * no returns or prices do for long. Those that stay above 1000 are years or serial dates. */
static kind role_of_numbers(const sheet *s, int column) {
    enum { FEW = 3, MANY = 20 };
    bool rises = true, falls = true, are_whole = true;
    double value = 0, last = NAN, least = INFINITY;
    size_t count = 0;
    for (size_t row = s->first; row < s->end && (rises || falls || are_whole); row++) {
        if (!numeral_read_either(sheet_cell(s, row, column), &value)) continue;
        are_whole = are_whole && value == floor(value);
        rises = rises && !(value <= last);
        falls = falls && !(value >= last);
        least = fmin(least, value);
        last = value;
        count++;
    }
    const char *name = are_whole ? s->columns[column].name : "";
    if (is_one_of(name, WORDS("date", "datetime", "datum", "timestamp", "period", "year", "yr")))
        return SERIAL;
    if (is_one_of(name, WORDS("time", "<time>", "quarter", "month", "mo", "week", "day", "hour")))
        return TIME;
    if ((rises || falls) && count >= (are_whole ? FEW : MANY)) return least > 1000 ? SERIAL : INDEX;
    if (column == 0 && are_whole && s->header != NO_ROW && !*sheet_heading(s, 0, 0)) return INDEX;
    return is_one_of(name, WORDS("id", "obs", "rownames")) ? INDEX : NUMBER;
}

void sheet_classify_columns(sheet *s) {
    s->key = -1;
    for (int c = 0; c < s->width; c++) {
        sheet_column *column = &s->columns[c];
        column->cells = usual_kind(s, c);
        column->role = column->cells == NUMBER ? role_of_numbers(s, c) : column->cells;
        if (column->role > (s->key < 0 ? NUMBER : s->columns[s->key].role)) s->key = c;
    }
}
