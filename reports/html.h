/* Markup with text that is escaped on the way in. */
#pragma once

#include <stdio.h>

/* Writes the fragment called `name`, a literal, from assets/fragments.html, with $1 to $9 replaced
 * by the texts. */
#define HTML(file, name, ...) html_fragment((file), (name), (const char *const[9]){__VA_ARGS__})
void html_fragment(FILE *file, const char *name, const char *const texts[9]);

/* A JSON string that is safe inside a script element. */
void html_json_text(FILE *file, const char *text);

/* Each follows a comma, to five digits, and is null unless it is finite. */
void html_json_numbers(FILE *file, const double *values, size_t count);
void html_json_integer(FILE *file, long value);

/* For a data: URL. */
void html_base64(FILE *file, const char *bytes, size_t count);
