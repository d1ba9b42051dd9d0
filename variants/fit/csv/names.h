/* What a column's name says of it. */
#ifndef VARIANTS_FIT_CSV_NAMES_H
#define VARIANTS_FIT_CSV_NAMES_H

#include <stdbool.h>

/* Whether the name is one of `words`, in any case, with or without brackets as in <DATE>. */
bool is_named(const char *name, const char *const *words);
bool is_named_for_dates(const char *name);

/* For a column named as a part of a date, such as "month", its worth against the other parts.
 * 0 for any other. */
double weight_of_part(const char *name);

#endif
