#include "variants/fit/csv/times.h"

#include "variants/fit/csv/dates.h"
#include "variants/fit/csv/names.h"
#include "variants/fit/csv/numerals.h"

#include <string.h>

/* How the column of dates reads in one order of day, month and year. */
typedef struct reading {
    size_t count; /* of records before the first that does not read */
    bool needs_order, is_partial;
    int direction;
    double checksum; /* differs between readings that give other dates */
} reading;

int times_compare(const record *a, const record *b) {
    if (a->date != b->date) return a->date < b->date ? -1 : 1;
    return (a->time > b->time) - (a->time < b->time);
}

int times_direction(const sheet *s) {
    bool rises = false, falls = false;
    for (size_t i = 1; i < s->record_count; i++) {
        const int step = times_compare(&s->records[i], &s->records[i - 1]);
        rises = rises || step > 0, falls = falls || step < 0;
    }
    return !falls ? 1 : !rises ? -1 : 0;
}

static const char *date_text(const sheet *s, size_t index) {
    return sheet_cell(s, s->records[index].row, s->date_column);
}

/* Years of two digits are from 1969 to 2068, as in POSIX, or earlier if they run on back. */
static int century_pivot(const sheet *s, date_order order) {
    bool has_year[100] = {false};
    date when;
    for (size_t i = 0;
         i < s->record_count && date_read(date_text(s, i), order, &when) && when.has_short_year;
         i++)
        has_year[when.year] = true;
    int pivot = 69;
    while (pivot > 0 && has_year[pivot] && has_year[pivot - 1]) pivot--;
    return pivot;
}

/* With NO_DATES the cells are plain numbers: years, a spreadsheet's serial days, or Unix times. */
static reading read_in_order(sheet *s, date_order order) {
    const int pivot = century_pivot(s, order);
    reading r = {0};
    for (date when = {0}; r.count < s->record_count; r.count++) {
        const char *text = date_text(s, r.count);
        double *out = &s->records[r.count].date;
        if (order == NO_DATES) {
            if (!numeral_read_either(text, out)) return r;
            r.is_partial = r.is_partial || *out < 1000; /* a count, which may start again */
            continue;
        }
        if ((is_numeral(text) && !is_digits(text)) || !date_read(text, order, &when)) return r;
        *out = date_seconds(&when, pivot);
        r.needs_order = r.needs_order || when.needs_order;
        r.is_partial = r.is_partial || when.is_partial;
        r.checksum += *out * (double)(r.count + 1);
    }
    r.direction = times_direction(s);
    return r;
}

static gt_status refuse_date(const sheet *s, size_t index, const char *cause, gt_error *error) {
    return GT_FAIL(
        error, GT_INVALID,
        "row %ld, column %s: '%.40s' %s, or dates=none to take the rows in the file's order",
        sheet_line(s, s->records[index].row), s->columns[s->date_column].name, date_text(s, index),
        cause);
}

/* Of the orders that read every date, takes the one in which the file is sorted. */
static gt_status read_dates(sheet *s, gt_error *error) {
    reading best = {0};
    date_order chosen = ANY_ORDER, last = ANY_ORDER;
    bool is_ambiguous = false;
    for (date_order order = YEAR_FIRST; order <= MONTH_FIRST; order++) {
        if (s->settings.dates && order != s->settings.dates) continue;
        const reading r = read_in_order(s, last = order);
        if (r.count > best.count || (r.direction && !best.direction))
            best = r, chosen = order, is_ambiguous = false;
        else if (r.count == s->record_count && r.checksum != best.checksum)
            is_ambiguous = is_ambiguous || r.direction == -best.direction;
        if (r.count == s->record_count && !r.needs_order) break;
    }
    if (best.count < s->record_count && !s->settings.dates) {
        /* Plain numbers are no reading of dates such as 20240102 that have a slip among them. */
        enum { FEW = 10 };
        const bool were_dates = best.count >= FEW || strlen(date_text(s, 0)) == strlen("yyyymmdd");
        const reading r = read_in_order(s, last = NO_DATES);
        if (r.count > best.count && (r.count < s->record_count || r.direction || !were_dates))
            best = r, chosen = NO_DATES;
    }
    if (best.count < s->record_count)
        return refuse_date(s, best.count,
                           "is not a date, or not one like the others. Mend it; or give "
                           "header=LINE or footer=ROWS if the row is not data",
                           error);
    if (is_ambiguous)
        return refuse_date(s, 0,
                           "and the other dates can be read in two ways, which put the rows in "
                           "different orders. Give dates=dmy, dates=mdy or dates=ymd",
                           error);
    if (best.is_partial && !best.direction)
        return refuse_date(
            s, 0,
            "is only part of a date, and the rows are not in its order. Give them whole dates",
            error);
    if (chosen != last) read_in_order(s, chosen);
    return GT_OK;
}

/* A time of day, the name of a month, or a number that may follow a letter as in Q3. */
static bool read_part(const char *text, double *out) {
    date when;
    if (strchr(text, ':') && date_read(text, YEAR_FIRST, &when))
        return *out = date_seconds(&when, 0), true;
    return (*out = month_named(text)) > 0 || numeral_read(text + (*text == 'Q'), '.', out);
}

/* The other columns that are parts of a date order the rows that share one. */
static gt_status read_parts(sheet *s, gt_error *error) {
    for (int c = 0; c < s->width; c++) {
        const char *first = sheet_cell(s, s->first, c);
        const bool is_clock = s->columns[c].kind == DATE_COLUMN && strcspn(first, ":") <= 2;
        const double weight =
            is_clock && strchr(first, ':') ? 1 : weight_of_part(s->columns[c].name);
        double part = 0;
        if (c == s->date_column || weight == 0 || !read_part(first, &part)) continue;
        for (record *r = s->records; r < s->records + s->record_count; r++) {
            if (!read_part(sheet_cell(s, r->row, c), &part))
                return GT_FAIL(error, GT_INVALID,
                               "row %ld, column %s: '%.40s' is not a time or a part of a date",
                               sheet_line(s, r->row), s->columns[c].name, sheet_cell(s, r->row, c));
            r->time += weight * part;
        }
    }
    return GT_OK;
}

/* How well a column would order the rows: 0 for not at all. Text with two numbers in it is taken
 * for dates, so that those which cannot be read are refused and not ignored. */
static int rank_as_dates(const sheet *s, int column) {
    const sheet_column *own = &s->columns[column];
    const char *text = sheet_cell(s, s->first + (s->end - s->first) / 2, column);
    const char *digits = text + strcspn(text, DIGITS);
    const bool is_named_so = is_named_for_dates(own->name);
    if (own->kind == TEXT_COLUMN)
        return *digits && (is_named_so || (strpbrk(text, " -/.") &&
                                           strpbrk(digits + strspn(digits, DIGITS), DIGITS)));
    if (own->kind != DATE_COLUMN) return 0;
    if (is_numeral(text) && weight_of_part(own->name)) return is_named_so ? 2 : 0;
    if (strchr(text, ':') && strcspn(text, ":") <= 2) return 2;
    if (strlen(text) <= 4) return 3; /* a year */
    return 4 + !is_numeral(text) + 2 * is_named_so;
}

gt_status times_read(sheet *s, gt_error *error) {
    s->date_column = -1;
    for (int c = 0, best = 0; c < s->width && s->settings.dates != NO_DATES; c++)
        if (rank_as_dates(s, c) > best) best = rank_as_dates(s, s->date_column = c);
    if (s->date_column < 0) return GT_OK;
    GT_TRY(read_parts(s, error));
    return read_dates(s, error);
}
