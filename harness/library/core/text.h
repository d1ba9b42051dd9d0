/* Numbers and names in text. */
#pragma once

#include <gputune/text.h>
#include <stddef.h>

/* The shortest text that reads back as `value`: "4096", "0.25", "1e-8". */
enum { NUMBER_SIZE = 32 };
void text_from_number(double value, char text[NUMBER_SIZE]);

/* Collects the valid names for the message about an unknown one. Start with `{.given = name}`. */
typedef struct text_options {
    const char *given;
    const char *closest;
    size_t distance;
    char list[512];
} text_options;

void text_offer(text_options *options, const char *name);
void text_offer_all(text_options *options, const char *const *names);

/* Sets "unknown WHAT 'given' (did you mean 'closest'?); choose from: ...". */
void text_unknown(const text_options *options, const char *what, gt_error *error);
