#include "variants/fit/csv/columns.h"

#include "variants/fit/csv/dates.h"
#include "variants/fit/csv/names.h"
#include "variants/fit/csv/numerals.h"

#include <math.h>
#include <string.h>

column_kind kind_of_cell(const char *text) {
    if (is_missing(text)) return EMPTY_COLUMN;
    if (is_numeral(text) || is_one_of(text + (*text == '-'), WORDS("inf", "infinity")) ||
        (*text == '#' && strchr("!?#", text[strlen(text) - 1]) && text[1]))
        return NUMBER_COLUMN;
    return is_date(text) ? DATE_COLUMN : TEXT_COLUMN;
}

/* The vote starts in the middle, away from any titles and notes. */
static column_kind usual_kind(const sheet *s, int column) {
    enum { VOTES = 100 };
    const size_t count = s->end - s->first;
    size_t votes[DATE_COLUMN + 1] = {0};
    for (size_t i = 0; i < count && i - votes[EMPTY_COLUMN] < VOTES; i++)
        votes[kind_of_cell(sheet_cell(s, s->first + (i + count / 2) % count, column))]++;
    const column_kind value =
        votes[DATE_COLUMN] > votes[NUMBER_COLUMN] ? DATE_COLUMN : NUMBER_COLUMN;
    return votes[TEXT_COLUMN] > votes[value] ? TEXT_COLUMN : votes[value] ? value : EMPTY_COLUMN;
}

void columns_classify(sheet *s) {
    s->date_column = -1;
    for (int c = s->width; c-- > 0;)
        if ((s->columns[c].kind = usual_kind(s, c)) == DATE_COLUMN) s->date_column = c;
}

/* Numbers are labels by their name, or if they are all yyyymmdd, or if they only rise or only fall,
 * as no series of returns or prices does for long. Those that stay above 1000 are then dates. */
static column_kind kind_of_numbers(const sheet *s, int column) {
    enum { FEW = 3, MANY = 20 };
    const char *name = s->columns[column].name;
    if (is_named_for_dates(name) || weight_of_part(name)) return DATE_COLUMN;
    if (is_named(name, WORDS("id", "obs", "rownames", "week", "per", "permno", "unnamed: 0")))
        return INDEX_COLUMN;
    bool rises = true, falls = true, are_dates = true, are_whole = true;
    double value = 0, last = NAN, least = INFINITY;
    size_t count = 0;
    for (size_t row = s->first; row < s->end && (rises || falls || are_dates); row++) {
        const char *text = sheet_cell(s, row, column);
        if (!numeral_read_either(text, &value)) continue;
        are_whole = are_whole && is_digits(text);
        are_dates = are_dates && are_whole && strlen(text) >= 6 && is_date(text);
        rises = rises && !(value <= last), falls = falls && !(value >= last);
        last = value, least = fmin(least, value), count++;
    }
    /* pandas and R leave the index without a name, and keep it with its rows when they sort. */
    const bool is_unnamed = column == 0 && s->header != NO_ROW && !*sheet_cell(s, s->header, 0);
    if (count < (are_whole ? FEW : MANY) || !(rises || falls || are_dates))
        return is_unnamed && are_whole ? INDEX_COLUMN : NUMBER_COLUMN;
    return least > 1000 ? DATE_COLUMN : INDEX_COLUMN;
}

void columns_find_labels(sheet *s) {
    for (int c = 0; c < s->width; c++)
        if (s->columns[c].kind == NUMBER_COLUMN) s->columns[c].kind = kind_of_numbers(s, c);
}
