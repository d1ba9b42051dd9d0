/* A table of text, for a terminal or in Markdown. */
#pragma once

#include "harness/util/alloc.h"

#include <stdio.h>
#include <string.h>

/* Start with `{"llr"}`: a letter for each column, which is aligned left or right. */
typedef struct text_table {
    const char *columns;
    strings cells; /* by rows; the first is the heading */
} text_table;

#define TEXT_ROW(table, ...) text_table_add((table), (const char *const[]){__VA_ARGS__})
void text_table_add(text_table *table, const char *const *row);

static inline bool text_table_is_empty(const text_table *table) {
    return table->cells.count <= strlen(table->columns);
}

void text_table_write_text(FILE *file, const text_table *table, int indent);
void text_table_write_markdown(FILE *file, const text_table *table);

/* So that it stays text, on one line. */
void markdown_text(FILE *file, const char *text);
