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
    static const char *const reasons[] = {[EMPTY_COLUMN] = "empty",
                                          [TEXT_COLUMN] = "text",
                                          [NUMBER_COLUMN] = "not asked for",
                                          [DATE_COLUMN] = "dates",
                                          [INDEX_COLUMN] = "a row index"};
    for (int64_t i = 0; i < table->columns; i++)
        append(text, size / 2, "%s%s", i ? ", " : "Columns used: ", table->names[i]);
    for (int c = 0, left_out = 0; c < s->width; c++) {
        bool is_used = c == s->by_column;
        for (size_t i = 0; i < s->used_count && !is_used; i++) is_used = s->used[i].column == c;
        if (!is_used)
            append(text, size, "%s%s (%s)", left_out++ ? ", " : ". Left out: ", s->columns[c].name,
                   reasons[s->columns[c].kind]);
    }
}

void sheet_summarise(const sheet *s, csv_table *out) {
    enum { SIZE = sizeof out->summary, ROOM_FOR_ROWS = 400 };
    char *text = out->summary;
    list_columns(s, out, text, SIZE - ROOM_FOR_ROWS);
    const long first = sheet_line(s, s->first), last = sheet_line(s, s->end - 1);
    append(text, SIZE, ". The data is on lines %ld to %ld, with %ld blank among them.", first, last,
           last - first + 1 - (long)s->record_count);
    if (s->closed_count)
        append(text, SIZE, " Left out %zu date%s with no values, from line %ld.", s->closed_count,
               s->closed_count == 1 ? "" : "s", sheet_line(s, s->first_closed));
    if (s->end < s->cells.row_count)
        append(text, SIZE, " Left out the notes or totals from line %ld on.",
               sheet_line(s, s->end));
    if (s->by_column >= 0)
        append(text, SIZE, " Column %.40s names each row's series.", s->columns[s->by_column].name);
    if (s->direction != 1)
        append(text, SIZE, " The rows were %s by column %.40s, to put the oldest first.",
               s->direction ? "reversed" : "sorted", s->columns[s->date_column].name);
}
