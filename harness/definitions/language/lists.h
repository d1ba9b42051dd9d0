/* Lists and ranges of values, as a config or a command line gives them. */
#pragma once

#include "harness/library/core/pool.h"

#include <gputune/case.h>

enum { MOST_CASES = 100000 };

/* Adds the items of "a, b, c". Spaces around an item go, and so do quotes, which can protect a
 * comma. */
gt_status list_split(pool *memory, const char *text, text_list *out, gt_error *error);

/* For a list of numbers. Refuses one such as "1,024", which is not meant as 1 and 24. */
gt_status list_refuse_thousands(const text_list *items, gt_error *error);

/* Adds the values of "16,32", "8..128:+8" or "1..4096:x4". A range includes its end if a step lands
 * on it. */
gt_status list_expand(pool *memory, const gt_axis *axis, const char *text, text_list *out,
                      gt_error *error);

/* Adds the words between blanks. Quotes protect blanks, and nothing else has a meaning. */
gt_status list_words(pool *memory, const char *text, text_list *out, gt_error *error);

/* Adds the items between the commas that are outside all brackets. */
void list_arguments(pool *memory, const char *text, size_t length, text_list *out);

/* A path as typed, taken from `folder`, which is "" or ends in '/'. */
char *path_from(pool *memory, const char *folder, const char *path);
