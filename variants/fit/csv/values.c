/* Reads the numbers in the chosen rows and columns. */
#include "variants/fit/csv/numerals.h"
#include "variants/fit/csv/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The decimal mark of the first number that reads only one way; 0 if there is none. */
static char find_decimal_mark(const sheet *s) {
    double value = 0;
    for (size_t row = s->first; row < s->end; row++) {
        for (int c = 0; c < s->width; c++) {
            const char *text = sheet_cell(s, row, c);
            if (s->columns[c].cells != NUMBER || !strpbrk(text, ".,")) continue;
            const bool by_point = numeral_read(text, '.', &value);
            if (by_point != numeral_read(text, ',', &value)) return by_point ? '.' : ',';
        }
    }
    return 0;
}

/* With no known mark, 1,034 may be about one or a thousand. That does not change the returns of
 * prices that are all marked alike. */
static bool is_ambiguous(const sheet *s, const char *text, const char *model) {
    const char mark = text[strcspn(text, ".,")];
    return mark != (s->settings.has_prices ? model[strcspn(model, ".,")] : '\0');
}

/* `model` is the series' first value that is not zero. */
static gt_status read_value(const sheet *s, const char *text, const char *model, char mark,
                            double *out, gt_error *error) {
    if (!numeral_read(text, (char)(mark ? mark : '.'), out)) {
        if (is_missing(text))
            return GT_FAIL(error, GT_INVALID,
                           "the value is missing; mend it, leave out rows at the top with skip=, "
                           "or name the columns to use with columns=");
        return GT_FAIL(error, GT_INVALID, "'%.40s' is not a finite number%s", text,
                       is_numeral(text)
                           ? " with the decimal mark of the others; mend it, or give decimal="
                           : "; mend it, give header=LINE or footer=ROWS if the row is not data, "
                             "or name the columns to use with columns=");
    }
    if (s->settings.has_prices && *out <= 0)
        return GT_FAIL(error, GT_INVALID,
                       "%g is no price, and returns=log needs prices above zero; name the columns "
                       "to use with columns=",
                       *out);
    if (!mark && is_ambiguous(s, text, model))
        return GT_FAIL(error, GT_INVALID,
                       "'%.40s' may have a decimal mark or a thousands separator: give "
                       "decimal=point or decimal=comma, and returns=log if these are prices",
                       strpbrk(text, ".,") ? text : model);
    if (*out != 0 && !strchr(text, '%') != !strchr(model, '%'))
        return GT_FAIL(error, GT_INVALID,
                       "only one of '%.40s' and '%.40s' has a per cent sign: write them one way",
                       model, text);
    if (fabs(*out) <= LARGEST_VALUE) return GT_OK;
    return GT_FAIL(error, GT_INVALID, "%g is too large to square", *out);
}

gt_status sheet_read_values(const sheet *s, csv_table *out, gt_error *error) {
    const char mark =
        (char)(s->settings.decimal_mark ? s->settings.decimal_mark : find_decimal_mark(s));
    out->rows = (int64_t)s->record_count;
    out->columns = s->used_count;
    out->names = calloc((size_t)s->used_count, sizeof *out->names);
    out->values = calloc(s->record_count, (size_t)s->used_count * sizeof *out->values);
    if (!out->names || !out->values) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    double *value = out->values;
    for (int i = 0; i < s->used_count; i++) {
        memcpy(out->names[i], s->columns[s->used[i]].name, sizeof *out->names);
        const char *model = NULL;
        for (const record *r = s->records; r < s->records + s->record_count; r++, value++) {
            const char *text = sheet_cell(s, r->row, s->used[i]);
            if (read_value(s, text, model ? model : text, mark, value, error) != GT_OK)
                return GT_CONTEXT(error, GT_INVALID, "row %ld, column %s", sheet_line(s, r->row),
                                  out->names[i]);
            if (!model && *value != 0) model = text;
        }
    }
    return GT_OK;
}
