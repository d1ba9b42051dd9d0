/* A small operation from a config, which the tests of such operations vary. */
#pragma once

#include "tests/support/shell.h"

/* Its lines are 1 to 6, and those of the reference 7 to 10. */
#define SCALE_OPERATION                                                                            \
    "[operation scale]\naxis.n = 100\naxis.alpha = 2.0\ninput.x = f32[n]\noutput.y = f32[n]\n"     \
    "reference = plain\n"
#define SCALE_REFERENCE                                                                            \
    "[variant plain]\nkind = naive\nsource = plain.c\ncall = scale(n, alpha, x, y)\n"

/* Writes plain.c, and own.ini with the operation, its reference, and then `rest` from line 11 on.
 */
void write_scale(const char *rest);

/* Replaces the first `old` in a file. */
void edit_file(const char *path, const char *old, const char *replacement);

#define OWN "gputune sweep own.ini --db own.db"
#define FRESH_OWN "rm -f own.db; " OWN
