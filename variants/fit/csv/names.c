/* Names the columns by the header, or else the line above it, or else both, as in Close:AAA. */
#include "variants/fit/csv/sheet.h"

#include <stdio.h>
#include <string.h>

/* Returns whether that tells the columns apart. A name that repeats gets its position: Close:c5. */
static bool name_columns(sheet *s, bool uses_upper, bool uses_lower) {
    bool are_apart = true;
    for (int c = 0; c < s->width; c++) {
        const char *upper = uses_upper ? sheet_heading(s, 1, c) : "",
                   *lower = uses_lower ? sheet_heading(s, 0, c) : "";
        char *name = s->columns[c].name;
        const int length =
            sprintf(name, "%.110s%s%.120s", upper, *upper && *lower ? ":" : "", lower);
        int same = 0;
        while (strcmp(s->columns[same].name, name) != 0) same++;
        if (same < c || (!*name && *sheet_heading(s, 0, c))) are_apart = false;
        if (same < c || !*name) sprintf(name + length, "%sc%d", *name ? ":" : "", c + 1);
    }
    return are_apart;
}

void sheet_name_columns(sheet *s) {
    if (name_columns(s, false, true) || s->header == 0) return;
    if (s->cells.rows[s->header - 1].count > 1 && !name_columns(s, true, false))
        name_columns(s, true, true);
}
