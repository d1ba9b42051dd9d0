#include "harness/inputs/cells.h"

#include "harness/inputs/lines.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

enum { NO_DELIMITER = '\x1F', SAMPLED_LINES = 400 };

typedef struct reader {
    cells *table;
    cell_row row;
    long line;
    bool lacks_memory, was_quoted_empty;
} reader;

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

/* Padding, with UTF-8's no-break space. */
static size_t blank_at(const char *at, size_t length) {
    return length > 0 && (*at == ' ' || *at == '\t' || *at == '\x1A') ? 1
           : length > 1 && memcmp(at, "\xC2\xA0", 2) == 0             ? 2
                                                                      : 0;
}

static void take_cell(void *field, size_t length, void *context) {
    reader *in = context;
    cells *t = in->table;
    const char *text = field ? field : "";
    in->was_quoted_empty = length == 0;
    for (size_t blank = 0; (blank = blank_at(text, length)); length -= blank) text += blank;
    while (length > 0 &&
           (blank_at(text + length - 1, 1) || (length > 1 && blank_at(text + length - 2, 2) == 2)))
        length -= blank_at(text + length - 1, 1) ? 1 : 2;
    if (!make_room(&t->text, &t->text_room, t->text_used + length + 1, 1) ||
        !make_room(&t->starts, &t->cell_room, t->cell_count + 1, sizeof *t->starts)) {
        in->lacks_memory = true;
        return;
    }
    if (in->row.fields++ == 0) in->row = (cell_row){t->cell_count, 0, 1, in->line};
    if (length) in->row.count = in->row.fields;
    t->starts[t->cell_count++] = t->text_used;
    memcpy(t->text + t->text_used, text, length);
    t->text[t->text_used + length] = '\0';
    t->text_used += length + 1;
}

static void take_row(int ending, void *context) {
    (void)ending;
    reader *in = context;
    cells *t = in->table;
    if (!make_room(&t->rows, &t->row_room, t->row_count + 1, sizeof *t->rows))
        in->lacks_memory = true;
    /* A blank line has no field at all. A lone "" is how a single column holds a missing value. */
    if (!in->lacks_memory && (in->row.count || (in->row.fields == 1 && in->was_quoted_empty)))
        t->rows[t->row_count++] = in->row;
    in->row = (cell_row){0};
}

static int is_padding(unsigned char c) { return c == ' '; }

static gt_status parse(gt_lines *lines, struct csv_parser *parser, long most_lines, reader *in,
                       gt_error *error) {
    for (char *line = NULL; gt_lines_number(lines) != most_lines;) {
        GT_TRY(gt_lines_next(lines, &line, error));
        if (!line) {
            /* With this option it says whether a quote is still open. */
            if (csv_set_opts(parser, CSV_STRICT | CSV_STRICT_FINI) != 0 ||
                (csv_fini(parser, take_cell, take_row, in) != 0 && most_lines < 0))
                return GT_FAIL(error, GT_INVALID, "the file ends inside a quoted cell");
            break;
        }
        in->line = gt_lines_number(lines);
        const size_t length = strlen(line);
        if (csv_parse(parser, line, length, take_cell, take_row, in) != length ||
            csv_parse(parser, "\n", 1, take_cell, take_row, in) != 1)
            in->lacks_memory = true;
        if (in->lacks_memory) break;
    }
    return in->lacks_memory ? GT_FAIL(error, GT_NO_MEMORY, "out of memory") : GT_OK;
}

static gt_status split(const char *path, char delimiter, long most_lines, cells *out,
                       gt_error *error) {
    struct csv_parser parser;
    gt_lines *lines = NULL;
    cells_clear(out);
    if (csv_init(&parser, 0) != 0) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_space_func(&parser, is_padding);
    gt_status status = gt_lines_open(path, &lines, error);
    if (status == GT_OK) status = parse(lines, &parser, most_lines, &(reader){.table = out}, error);
    const long line = lines ? gt_lines_number(lines) : 0;
    gt_lines_close(lines);
    csv_free(&parser);
    if (status == GT_OK) return GT_OK;
    return line ? GT_CONTEXT(error, status, "%s:%ld", path, line)
                : GT_CONTEXT(error, status, "%s", path);
}

int cells_usual_width(const cells *table) {
    int width = 0;
    size_t lead = 0;
    for (size_t row = table->row_count / 4; row < table->row_count; row++) {
        if (lead == 0) width = table->rows[row].fields;
        lead = table->rows[row].fields == width ? lead + 1 : lead - 1;
    }
    return width;
}

/* Whether most of the later rows have two cells or more with something in them. Tabs that only pad
 * do not. */
static bool is_divided(const cells *table) {
    size_t divided = 0;
    for (size_t row = table->row_count / 4; row < table->row_count; row++) {
        int filled = 0;
        for (int column = 0; column < table->rows[row].count; column++)
            filled += cell_at(table, row, column)[0] != '\0';
        divided += filled > 1;
    }
    return 2 * divided > table->row_count - table->row_count / 4;
}

static bool is_digits(const char *text, const char *also) {
    return text[0] && !text[strspn(text, also)];
}

/* One column with decimal commas reads as two of whole numbers, but has no header over the second,
 * or has fractions that start with a zero. */
static bool is_one_column(const cells *table) {
    bool has_pairs = false, has_two_names = false, has_zeros = false;
    for (size_t row = 0; row < table->row_count; row++) {
        const int fields = table->rows[row].fields;
        const bool is_pair = fields == 2 && is_digits(cell_at(table, row, 0), "+-0123456789") &&
                             is_digits(cell_at(table, row, 1), "0123456789eE+-%") &&
                             !strchr("+-", cell_at(table, row, 1)[0]);
        if (!is_pair && fields > 1 && has_pairs) return false;
        if (!is_pair) continue;
        has_two_names =
            has_two_names || (!has_pairs && row > 0 && table->rows[row - 1].fields == 2);
        has_zeros = has_zeros ||
                    (*cell_at(table, row, 1) == '0' && strlen(cell_at(table, row, 1)) > 1) ||
                    strcmp(cell_at(table, row, 0), "-0") == 0;
        has_pairs = true;
    }
    return has_pairs && (!has_two_names || has_zeros);
}

gt_status cells_read(const char *path, cells *out, gt_error *error) {
    /* A comma comes last, since with the others it may be a decimal mark. */
    char found = 0;
    for (const char *delimiter = ";\t"; *delimiter && !found; delimiter++) {
        GT_TRY(split(path, *delimiter, SAMPLED_LINES, out, error));
        if (is_divided(out) || (*delimiter == ';' && cells_usual_width(out) > 1))
            found = *delimiter;
    }
    GT_TRY(split(path, (char)(found ? found : ','), -1, out, error));
    return !found && is_one_column(out) ? split(path, NO_DELIMITER, -1, out, error) : GT_OK;
}

void cells_clear(cells *table) {
    free(table->text);
    free(table->starts);
    free(table->rows);
    memset(table, 0, sizeof *table);
}

const char *cell_at(const cells *table, size_t row, int column) {
    const cell_row *own = &table->rows[row];
    return column < own->count ? table->text + table->starts[own->first + (size_t)column] : "";
}
