#include "harness/util/text_table.h"

#include <ctype.h>
#include <stdlib.h>

void text_table_add(text_table *table, const char *const *row) {
    for (size_t i = 0; table->columns[i]; i++) {
        strings_add(&table->cells, row[i]);
        for (char *c = table->cells.items[table->cells.count - 1]; *c; c++)
            if (iscntrl((unsigned char)*c)) *c = ' ';
    }
}

void text_table_write_text(FILE *file, const text_table *table, int indent) {
    const size_t count = strlen(table->columns);
    int *widths = xcalloc(count, sizeof *widths);
    for (size_t i = 0; i < table->cells.count; i++)
        if ((int)strlen(table->cells.items[i]) > widths[i % count])
            widths[i % count] = (int)strlen(table->cells.items[i]);
    int owed = indent; /* spaces, which are written only if text follows */
    for (size_t i = 0; i < table->cells.count; i++) {
        const char *cell = table->cells.items[i];
        const int slack = widths[i % count] - (int)strlen(cell);
        const bool is_right = table->columns[i % count] == 'r';
        if (cell[0]) fprintf(file, "%*s%s", owed + (is_right ? slack : 0), "", cell);
        owed = 2 + (!cell[0] ? owed + slack : is_right ? 0 : slack);
        if (i % count < count - 1) continue;
        fputc('\n', file);
        owed = indent;
    }
    free(widths);
}

void markdown_text(FILE *file, const char *text) {
    for (; *text; text++) {
        if (strchr("\\`*_[]<>|&~$", *text)) fputc('\\', file);
        fputc(iscntrl((unsigned char)*text) ? ' ' : *text, file);
    }
}

void text_table_write_markdown(FILE *file, const text_table *table) {
    const size_t count = strlen(table->columns);
    for (size_t i = 0; i < table->cells.count; i++) {
        fputs(i % count ? " " : "| ", file);
        markdown_text(file, table->cells.items[i]);
        fputs(i % count < count - 1 ? " |" : " |\n", file);
        if (i != count - 1) continue;
        for (const char *c = table->columns; *c; c++) fputs(*c == 'r' ? "| ---: " : "| --- ", file);
        fputs("|\n", file);
    }
}
