/* Markup with text that is escaped on the way in. */
#ifndef REPORTS_HTML_H
#define REPORTS_HTML_H

#include <stdio.h>

void html_text(FILE *file, const char *text);

/* Writes the fragment called `name` from assets/fragments.html, with $1 to $9 replaced by the
 * texts. */
#define HTML(file, name, ...) html_fragment((file), (name), (const char *const[9]){__VA_ARGS__})
void html_fragment(FILE *file, const char *name, const char *const texts[9]);

#endif
