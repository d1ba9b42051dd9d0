/* Tells the user how the file was read. */
#include "variants/fit/csv/sheet.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Text that would pass `size` ends in dots. */
__attribute__((format(printf, 3, 4))) static void append(char *text, size_t size,
                                                         const char *format, ...) {
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(text + used, size - used, format, arguments) >= (int)(size - used))
        memcpy(text + size - 4, "...", 4);
    va_end(arguments);
}

static void list_columns(const sheet *s, const csv_table *table, char *text, size_t size) {
    static const char *const reasons[KINDS] = {"empty", "text",  "not asked for", "a row index",
                                               "text",  "times", "dates",         "dates"};
    for (int64_t i = 0; i < table->columns; i++)
        append(text, size / 2, "%s%s", i ? ", " : "Columns used: ", table->names[i]);
    for (int c = 0, left_out = 0; c < s->width; c++)
        if (!s->columns[c].is_used)
            append(text, size, "%s%s (%s)", left_out++ ? ", " : ". Left out: ", s->columns[c].name,
                   reasons[s->columns[c].role]);
}

void sheet_summarise(const sheet *s, csv_table *out) {
    enum { SIZE = sizeof out->summary, ROOM_FOR_ROWS = 400 };
    char *text = out->summary;
    for (int c = 0; c < s->width && !s->settings.columns; c++)
        out->may_lack_column |= s->columns[c].may_be_data;
    list_columns(s, out, text, SIZE - ROOM_FOR_ROWS);
    const size_t top = s->first + (size_t)s->settings.skip;
    const long first = sheet_line(s, top), last = sheet_line(s, s->end - 1);
    append(text, SIZE, ". The data is on lines %ld to %ld, with %ld blank among them.", first, last,
           last - first + 1 - (long)(s->end - top));
    if (s->closed_count)
        append(text, SIZE, " Left out %zu date%s with no values, from line %ld.", s->closed_count,
               s->closed_count == 1 ? "" : "s", sheet_line(s, s->first_closed));
    if (s->end < s->cells.row_count)
        append(text, SIZE, " Left out the notes from line %ld on.", sheet_line(s, s->end));
    if (s->settings.where)
        append(text, SIZE, " Used the %zu rows with %.80s.", s->record_count, s->settings.where);
    if (s->direction != 1)
        append(text, SIZE, " The rows were %s by column %.40s, to put the oldest first.",
               s->direction ? "reversed" : "sorted", s->columns[s->key].name);
}
