/* A table of text, for a terminal or in Markdown. */
#ifndef HARNESS_UTIL_GRID_H
#define HARNESS_UTIL_GRID_H

#include "harness/util/alloc.h"

#include <stdio.h>
#include <string.h>

/* Start with `{"llr"}`: a letter for each column, which is aligned left or right. */
typedef struct grid {
    const char *columns;
    strings cells; /* by rows; the first is the heading */
} grid;

#define GRID_ROW(table, ...) grid_add((table), (const char *const[]){__VA_ARGS__})
void grid_add(grid *table, const char *const *row);

static inline bool grid_is_empty(const grid *table) {
    return table->cells.count <= strlen(table->columns);
}

void grid_write_text(FILE *file, const grid *table, int indent);
void grid_write_markdown(FILE *file, const grid *table);

/* So that it stays text, on one line. */
void markdown_text(FILE *file, const char *text);

#endif
