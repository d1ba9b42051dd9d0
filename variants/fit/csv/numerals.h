/* Numbers as spreadsheets write them. */
#pragma once

#include <stdbool.h>

#define DIGITS "0123456789"

/* True for a finite number with that decimal mark. The other mark, a space or an apostrophe may
 * group its thousands, and brackets make it negative. Currency and per cent signs are ignored. */
bool numeral_read(const char *text, char decimal_mark, double *out);

/* With either decimal mark; where both would do, the point. */
bool numeral_read_either(const char *text, double *out);
bool is_numeral(const char *text);

/* Digits, and nothing else. */
bool is_digits(const char *text);

/* A number, or what may be a mistyped one, such as -1.5x. */
bool starts_like_number(const char *text);

/* Whether any of its words starts like a number, as in "about 1.5". */
bool mentions_number(const char *text);

/* Empty, or a word such as NA. */
bool is_missing(const char *text);

/* Infinity, or a spreadsheet's error such as #DIV/0!. */
bool is_failed_number(const char *text);

/* Whether `text` is one of `words`, in any case. They end with NULL. */
bool is_one_of(const char *text, const char *const *words);
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
