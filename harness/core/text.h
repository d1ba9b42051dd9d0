/* Numbers and names in text. Internal: shared by the library and the program, and not installed. */
#ifndef HARNESS_CORE_TEXT_H
#define HARNESS_CORE_TEXT_H

#include <gputune/status.h>
#include <stdbool.h>
#include <stddef.h>

/* True if all of `text` is a number. The decimal mark is a point in every locale. */
bool gt_text_number(const char *text, double *out);

/* The quick part of that, for text like "-12.5e3". It may be false for any number. */
bool gt_text_plain_number(const char *text, double *out);

/* The shortest text that reads back as `value`: "4096", "0.25", "1e-8". */
enum { GT_NUMBER_SIZE = 32 };
void gt_text_from_number(double value, char text[GT_NUMBER_SIZE]);

/* Collects the valid names for the message about an unknown one. Start with `{.given = name}`. */
typedef struct gt_text_options {
    const char *given;
    const char *closest;
    size_t distance;
    char list[512];
} gt_text_options;

void gt_text_offer(gt_text_options *options, const char *name);
void gt_text_offer_all(gt_text_options *options, const char *const *names);

/* Sets "unknown WHAT 'given' (did you mean 'closest'?); choose from: ...". */
void gt_text_unknown(const gt_text_options *options, const char *what, gt_error *error);

#endif
