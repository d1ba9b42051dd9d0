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

/* The first list may hold fractions, as 12.2014 is. */
static kind role_by_name(const char *name, bool are_whole) {
    if (is_one_of(name, WORDS("date", "datetime", "datum", "timestamp"))) return SERIAL;
    if (!are_whole) return NUMBER;
    if (is_one_of(name, WORDS("period", "year", "yr"))) return SERIAL;
    if (is_one_of(name, WORDS("time", "<time>", "quarter", "month", "mo", "week", "day", "hour")))
        return TIME;
    return is_one_of(name, WORDS("id", "obs", "rownames")) ? INDEX : NUMBER;
}

/* Numbers are labels if they have a label's name; or, unless columns= has asked for them, if they
 * only rise or only fall, as no returns or prices do for long. Those that stay above 1000 are
 * serial dates or years, and years may repeat. */
static kind role_of_numbers(sheet *s, int column) {
    enum { FEW = 3, MANY = 20 };
    sheet_column *own = &s->columns[column];
    bool has_risen = false, has_fallen = false, has_stayed = false, are_whole = true;
    double value = 0, last = NAN, least = INFINITY, most = -INFINITY;
    size_t count = 0;
    for (size_t row = s->first; row < s->end && (!has_risen || !has_fallen || are_whole); row++) {
        if (!numeral_read_either(sheet_cell(s, row, column), &value)) continue;
        are_whole = are_whole && value == floor(value);
        has_risen |= value > last, has_fallen |= value < last, has_stayed |= value == last;
        least = fmin(least, value), most = fmax(most, value);
        last = value;
        count++;
    }
    const bool are_years = are_whole && least >= 1800 && most <= 2200 && count >= MANY,
               is_in_order = !(has_risen && has_fallen) && (are_years || !has_stayed) &&
                             count >= (are_whole ? FEW : MANY) &&
                             (!own->is_used || s->settings.dates),
               is_unnamed = column == 0 && s->header != NO_ROW && !*sheet_heading(s, 0, 0);
    const kind named = role_by_name(own->name, are_whole);
    own->may_be_data = is_in_order && named == NUMBER && !is_unnamed;
    if (is_in_order && named <= INDEX) return least > 1000 ? SERIAL : INDEX;
    return named == NUMBER && is_unnamed && are_whole ? INDEX : named;
}

void sheet_classify_columns(sheet *s) {
    s->key = -1;
    for (int c = 0; c < s->width; c++) {
        sheet_column *column = &s->columns[c];
        column->cells = usual_kind(s, c);
        column->may_be_data = false;
        column->role = column->cells == NUMBER ? role_of_numbers(s, c) : column->cells;
        if (column->role > (s->key < 0 ? NUMBER : s->columns[s->key].role)) s->key = c;
    }
}
