#include "reports/html.h"

#include "harness/util/embed.h"

#include <string.h>

EMBED(fragments_html, "reports/assets/fragments.html");

void html_text(FILE *file, const char *text) {
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(file, "&#%d;", *text);
        else
            fputc(*text, file);
    }
}

void html_fragment(FILE *file, const char *name, const char *const texts[9]) {
    char heading[64];
    const int length = snprintf(heading, sizeof heading, "<!-- %s -->\n", name);
    const char *start = strstr(fragments_html, heading);
    for (const char *c = start ? start + length : ""; *c && strncmp(c, "\n<!--", 5) != 0; c++) {
        if (c[0] != '$' || c[1] < '1' || c[1] > '9') {
            fputc(*c, file);
            continue;
        }
        const char *text = texts[*++c - '1'];
        html_text(file, text ? text : "");
    }
}
