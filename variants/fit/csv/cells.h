/* A delimited text file as rows of trimmed cells, with its blank rows left out. */
#ifndef VARIANTS_FIT_CSV_CELLS_H
#define VARIANTS_FIT_CSV_CELLS_H

#include <gputune/status.h>
#include <stdbool.h>
#include <stddef.h>

/* Splitting at this gives one cell a row. */
enum { NO_DELIMITER = '\x1F' };

typedef struct cell_row {
    size_t first; /* of its cells */
    int count;    /* up to the last that is not empty */
    int fields;   /* with the empty ones at its end */
    long line;
    bool starts_with_quote;
} cell_row;

typedef struct cells {
    char *text;
    const char **starts;
    cell_row *rows;
    size_t cell_count, cell_room, row_count, row_room;
    char delimiter;
} cells;

/* The whole of a file, plain or gzipped, as a string for free(), even after a failure. */
gt_status cells_load(const char *path, char **text, gt_error *error);

/* Takes over `text`, which is from malloc and may be NULL if that failed. `out` starts zeroed, and
 * needs clearing even after a failure. A run of spaces is one delimiter. */
gt_status cells_split(char *text, char delimiter, cells *out, gt_error *error);
void cells_clear(cells *table);

/* The number of fields that most of the rows [first, end) have. */
int cells_usual_width(const cells *table, size_t first, size_t end);

/* "" past the end of the row. */
static inline const char *cell_at(const cells *table, size_t row, int column) {
    const cell_row *own = &table->rows[row];
    return column < own->count ? table->starts[own->first + (size_t)column] : "";
}

#endif
