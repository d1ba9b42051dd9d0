#include "variants/fit/csv/cells.h"

#include <csv.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

typedef struct splitter {
    cells *table;
    char *unused; /* where the next cell goes, in text that has been parsed already */
    cell_row row;
    long line;
    bool starts_with_quote, lacks_memory;
} splitter;

/* `array` is the address of a pointer. */
static bool make_room(void *array, size_t *room, size_t needed, size_t size) {
    if (needed <= *room) return true;
    void *grown = NULL;
    memcpy(&grown, array, sizeof grown);
    grown = realloc(grown, 2 * needed * size);
    if (!grown) return false;
    memcpy(array, &grown, sizeof grown);
    *room = 2 * needed;
    return true;
}

static gt_status read_all(gzFile file, char **text, gt_error *error) {
    enum { BLOCK = 1 << 20 };
    size_t used = 0, room = 0;
    for (int got = BLOCK; got == BLOCK; used += (size_t)got) {
        if (!make_room(text, &room, used + BLOCK + 1, 1))
            return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
        got = gzread(file, *text + used, BLOCK);
        int code = Z_OK;
        gzerror(file, &code);
        if (code != Z_OK || got < 0)
            return GT_FAIL(error, GT_INVALID, "cannot read it: %s",
                           code == Z_ERRNO ? strerror(errno)
                                           : "the gzip data is truncated or damaged");
        if (memchr(*text + used, '\0', (size_t)got))
            return GT_FAIL(error, GT_INVALID,
                           "it holds a zero byte, as UTF-16 text and workbooks do: save it as CSV "
                           "in UTF-8");
    }
    (*text)[used] = '\0';
    return GT_OK;
}

gt_status cells_load(const char *path, char **text, gt_error *error) {
    gzFile file = gzopen(path, "rbe");
    if (!file) return GT_FAIL(error, GT_INVALID, "cannot open it: %s", strerror(errno));
    const gt_status status = read_all(file, text, error);
    (void)gzclose(file); /* read errors were reported as they came */
    return status;
}

/* Padding, with UTF-8's no-break space. */
static size_t blank_at(const char *at, size_t length) {
    return length > 0 && (*at == ' ' || *at == '\t' || *at == '\x1A') ? 1
           : length > 1 && memcmp(at, "\xC2\xA0", 2) == 0             ? 2
                                                                      : 0;
}

/* `field` is NULL for a cell that is empty and has no quotes. */
static void take_cell(void *field, size_t length, void *context) {
    splitter *in = context;
    cells *t = in->table;
    if (!field && t->delimiter == ' ') return;
    const char *text = field ? field : "";
    for (size_t blank = 0; (blank = blank_at(text, length)); length -= blank) text += blank;
    while (length > 0 &&
           (blank_at(text + length - 1, 1) || (length > 1 && blank_at(text + length - 2, 2) == 2)))
        length -= blank_at(text + length - 1, 1) ? 1 : 2;
    if (!make_room(&t->starts, &t->cell_room, t->cell_count + 1, sizeof *t->starts)) {
        in->lacks_memory = true;
        return;
    }
    if (in->row.fields++ == 0)
        in->row = (cell_row){t->cell_count, 0, 1, in->line, in->starts_with_quote};
    t->starts[t->cell_count++] = length ? in->unused : "";
    if (length == 0) return;
    in->row.count = in->row.fields;
    memcpy(in->unused, text, length);
    in->unused[length] = '\0';
    in->unused += length + 1;
}

static void take_row(int ending, void *context) {
    (void)ending;
    splitter *in = context;
    cells *t = in->table;
    if (!make_room(&t->rows, &t->row_room, t->row_count + 1, sizeof *t->rows))
        in->lacks_memory = true;
    /* A lone "" is how a single column holds a missing value. */
    if (!in->lacks_memory && (in->row.count || (in->row.fields == 1 && in->starts_with_quote)))
        t->rows[t->row_count++] = in->row;
    in->row = (cell_row){0};
}

/* A line at a time, so that each row knows its line. */
static gt_status parse(struct csv_parser *parser, splitter *in, gt_error *error) {
    const char *line = in->table->text;
    while (strncmp(line, "\xEF\xBB\xBF", 3) == 0) line += 3;
    for (in->line = 1; *line && !in->lacks_memory; in->line++) {
        const size_t length = strcspn(line, "\r\n");
        const char *end = line + length,
                   *next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
        in->starts_with_quote = *line == '"';
        if (csv_parse(parser, line, length, take_cell, take_row, in) != length ||
            csv_parse(parser, "\n", 1, take_cell, take_row, in) != 1)
            in->lacks_memory = true;
        line = next;
    }
    if (in->lacks_memory) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    /* With these options it says whether a quote is still open. */
    if (csv_set_opts(parser, CSV_STRICT | CSV_STRICT_FINI) != 0 ||
        csv_fini(parser, NULL, NULL, NULL) != 0)
        return GT_FAIL(error, GT_INVALID, "the file ends inside a quoted cell");
    return GT_OK;
}

gt_status cells_split(char *text, char delimiter, cells *out, gt_error *error) {
    struct csv_parser parser;
    cells_clear(out);
    out->text = text;
    out->delimiter = delimiter;
    if (!text || csv_init(&parser, CSV_EMPTY_IS_NULL) != 0)
        return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    csv_set_delim(&parser, (unsigned char)delimiter);
    const gt_status status = parse(&parser, &(splitter){.table = out, .unused = text}, error);
    csv_free(&parser);
    return status;
}

/* By Boyer and Moore's vote, among the rows that are below any titles. */
int cells_usual_width(const cells *table, size_t first, size_t end) {
    int width = 0;
    size_t lead = 0;
    for (size_t row = first + (end - first) / 4; row < end; row++) {
        if (lead == 0) width = table->rows[row].fields;
        lead = table->rows[row].fields == width ? lead + 1 : lead - 1;
    }
    return width;
}

void cells_clear(cells *table) {
    free(table->text);
    free(table->starts);
    free(table->rows);
    memset(table, 0, sizeof *table);
}
