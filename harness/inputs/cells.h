/* A delimited text file as rows of trimmed cells, with its blank rows left out. */
#ifndef HARNESS_INPUTS_CELLS_H
#define HARNESS_INPUTS_CELLS_H

#include <gputune/status.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cell_row {
    size_t first; /* of its cells */
    int count;    /* up to the last that is not empty */
    int fields;   /* with the empty ones at its end */
    long line;
} cell_row;

typedef struct cells {
    char *text;
    size_t *starts;
    cell_row *rows;
    size_t text_used, text_room, cell_count, cell_room, row_count, row_room;
} cells;

/* Finds the delimiter too. Messages name the file. `out` starts zeroed, and needs clearing even
 * after a failure. */
gt_status cells_read(const char *path, cells *out, gt_error *error);
void cells_clear(cells *table);

/* "" past the end of the row. */
const char *cell_at(const cells *table, size_t row, int column);

/* The number of fields that most of the later rows have. */
int cells_usual_width(const cells *table);

#endif
