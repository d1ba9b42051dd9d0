/* Numbers as spreadsheets write them. */
#ifndef HARNESS_INPUTS_NUMERALS_H
#define HARNESS_INPUTS_NUMERALS_H

#include <stdbool.h>

/* True for a finite number with that decimal mark. The other mark, a space or an apostrophe may
 * group its thousands, and brackets make it negative. A currency or per cent sign changes nothing.
 */
bool numeral_read(const char *text, char decimal_mark, double *out);

/* Empty, or a word such as NA. */
bool numeral_is_missing(const char *text);

/* Whether a whole number is a date as yymmdd or yyyymmdd. */
bool numeral_is_date(double value);

#endif
