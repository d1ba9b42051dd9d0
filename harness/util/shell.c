#include "harness/util/shell.h"

#include "harness/util/alloc.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

void shell_append(char **line, const char *word) {
    bool plain = word[0] != '\0';
    for (const char *c = word; *c; c++)
        plain = plain && (isalnum((unsigned char)*c) || strchr("=+-_.,:/", *c));
    xappend(line, "%s%s", *line ? " " : "", plain ? word : "'");
    if (plain) return;
    for (const char *quote = NULL; (quote = strchr(word, '\'')); word = quote + 1)
        xappend(line, "%.*s'\\''", (int)(quote - word), word);
    xappend(line, "%s'", word);
}
