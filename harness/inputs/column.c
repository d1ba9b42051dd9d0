#include "harness/inputs/column.h"

#include "harness/inputs/numerals.h"

#include <math.h>
#include <string.h>
#include <strings.h>

typedef struct span {
    const cells *table;
    int column;
    size_t first, end;
} span;

static bool has_three_digits(const char *text) {
    for (int i = 0; i <= 3; i++)
        if ((text[i] >= '0' && text[i] <= '9') != (i < 3)) return false;
    return true;
}

/* The decimal mark that reads more of the cells. Where both read all, each mark has three digits
 * after it. It is then decimal, unless 1,034 stands beside numbers like 987. */
static column_facts read_marks(span s) {
    size_t by_point = 0, by_comma = 0, filled = 0;
    double largest_plain = 0, largest_marked = 0;
    bool has_point = false;
    for (size_t row = s.first; row < s.end; row++) {
        const char *text = cell_at(s.table, row, s.column);
        double with_point = 0, with_comma = 0;
        const bool reads = numeral_read(text, '.', &with_point);
        /* After a decimal point that could not group thousands, the other reading is out. */
        const char *point = reads ? strchr(text, '.') : NULL;
        const bool also =
            (!point || has_three_digits(point + 1)) && numeral_read(text, ',', &with_comma);
        by_point += reads;
        by_comma += also;
        filled += reads || (!numeral_is_missing(text) && *text != '#');
        has_point = has_point || point;
        double *largest = with_point == with_comma ? &largest_plain : &largest_marked;
        if (reads && also) *largest = fmax(*largest, fmin(fabs(with_point), fabs(with_comma)));
    }
    const bool groups = largest_marked > 0 && largest_plain > 10 * largest_marked;
    return (column_facts){
        .decimal_mark =
            by_point > by_comma || (by_point == by_comma && has_point != groups) ? '.' : ',',
        .kind = filled == 0                                                ? GT_COLUMN_EMPTY
                : 2 * (by_point > by_comma ? by_point : by_comma) > filled ? GT_COLUMN_NUMBERS
                                                                           : GT_COLUMN_TEXT};
}

static bool is_named_for_order(const char *name) {
    static const char *const names[] = {
        "date",  "datetime", "datum", "time", "timestamp", "period", "year", "yr",      "quarter",
        "month", "mo",       "week",  "day",  "hour",      "id",     "obs",  "rownames"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcasecmp(name, names[i]) == 0) return true;
    return false;
}

/* Numbers give an order if they only rise or only fall, as no series of returns or prices does for
 * long; if they are all dates; or if they are whole under a name such as "month". */
column_facts column_facts_of(const cells *table, int column, size_t first, size_t end,
                             const char *name) {
    enum { FEW = 3, MANY = 20 };
    column_facts found = read_marks((span){table, column, first, end});
    bool rises = true, falls = true, dates = true;
    double value = 0, last = NAN;
    size_t count = 0;
    found.is_whole = true;
    for (size_t row = first; row < end && found.kind == GT_COLUMN_NUMBERS; row++) {
        if (!numeral_read(cell_at(table, row, column), found.decimal_mark, &value)) continue;
        found.is_whole = found.is_whole && value == floor(value);
        found.largest = fmax(found.largest, fabs(value));
        dates = dates && numeral_is_date(value);
        rises = rises && !(value <= last);
        falls = falls && !(value >= last);
        last = value;
        count++;
    }
    const bool is_named = is_named_for_order(name),
               is_sorted = (rises || falls) && (is_named || count >= (found.is_whole ? FEW : MANY));
    if (count && (is_sorted ||
                  (found.is_whole && (is_named || (dates && count >= FEW && found.largest > 1e4)))))
        found.kind = GT_COLUMN_ORDER;
    return found;
}
