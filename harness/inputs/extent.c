#include "harness/inputs/extent.h"

#include "harness/inputs/column.h"
#include "harness/inputs/numerals.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* Only so many columns and rows are looked at to find the edges. */
enum { MOST_WITNESSES = 64, MOST_ROWS = 20000 };

/* What the later rows say of each column. */
typedef struct body {
    const cells *table;
    int width, witnesses, key;
    column_facts columns[MOST_WITNESSES];
    const char *usual_key;
} body;

static bool has_digit(const char *text) { return strpbrk(text, "0123456789") != NULL; }

/* The same runs of digits and of letters, with the same marks between them. */
static bool has_shape(const char *text, const char *model) {
    static const char *const runs[] = {"0123456789",
                                       "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"};
    while (*text && *model) {
        const char *run = runs[!isdigit((unsigned char)*model)];
        const size_t own = strspn(text, run), theirs = strspn(model, run);
        if (theirs ? !own : *text != *model) return false;
        text += theirs ? own : 1;
        model += theirs ? theirs : 1;
    }
    return !*text && !*model;
}

/* What a row has under the columns of numbers. A spreadsheet's error counts as a gap. */
typedef struct tally {
    int numbers, words, gaps;
    int names; /* numbers that no row of data would hold */
} tally;

static tally tally_of(const body *b, size_t row) {
    tally found = {0};
    const int unnamed = cell_at(b->table, row, 0)[0] == '\0';
    for (int c = 0; c < b->witnesses; c++) {
        const column_facts *own = &b->columns[c];
        const char *text = cell_at(b->table, row, c);
        double value = 0;
        if (own->kind != GT_COLUMN_NUMBERS) continue;
        if (!numeral_read(text, own->decimal_mark, &value)) {
            ++*(numeral_is_missing(text) || *text == '#' ? &found.gaps : &found.words);
            continue;
        }
        /* Tickers and years, or 0, 1, 2 as pandas writes them. */
        found.names += !text[strspn(text, "0123456789")] && !own->is_whole &&
                       (value > 10 * own->largest || (b->width > 1 && value == c - unnamed));
        found.numbers++;
    }
    return found;
}

static bool is_data(const body *b, size_t row) {
    const tally found = tally_of(b, row);
    const cell_row *own = &b->table->rows[row];
    if (b->key < 0)
        return found.numbers ? found.names < found.numbers + found.words + found.gaps
                             : found.words == 0 && own->fields >= b->width;
    const char *key = cell_at(b->table, row, b->key);
    if (has_shape(key, b->usual_key))
        return own->fields > 1 && (row > 0 || found.names == 0 || found.names < found.numbers);
    /* A date may be missing, or written another way. */
    const bool follows_on = row > 0 && own->line == own[-1].line + 1;
    return found.numbers > found.names && (*key ? isdigit((unsigned char)*key) != 0 : follows_on);
}

/* With no key, a note is known by a word at its start. */
static bool is_note(const body *b, size_t row) {
    if (b->key >= 0) return !is_data(b, row);
    const char *text = cell_at(b->table, row, 0);
    if (b->columns[0].kind != GT_COLUMN_NUMBERS)
        return tally_of(b, row).numbers == 0 && b->table->rows[row].fields < b->width;
    return isalpha((unsigned char)text[0]) && strlen(text) > 3 && !numeral_is_missing(text) &&
           strcasecmp(text, "infinity") != 0;
}

static bool names_each_column(const body *b, size_t row) {
    for (int c = 0, last = -1; c < b->witnesses; c++) {
        if (b->columns[c].kind != GT_COLUMN_NUMBERS) continue;
        const char *name = cell_at(b->table, row, c);
        if (!*name || (last >= 0 && strcmp(name, cell_at(b->table, row, last)) == 0)) return false;
        last = c;
    }
    return true;
}

/* Of several rows of headings, the lowest that tells the columns apart. One cell alone is a title.
 */
static void find_header(const body *b, extent *found) {
    const cell_row *rows = b->table->rows;
    if (found->first == 0) return;
    found->header = found->first - 1;
    for (size_t row = found->first; row-- > 0 &&
                                    rows[row].fields == rows[found->first - 1].fields &&
                                    rows[row].line + 3 >= rows[found->first].line;) {
        if (!names_each_column(b, row)) continue;
        found->header = row;
        break;
    }
    found->has_header = rows[found->header].count > 1 || rows[found->first].count == 1;
    if (found->has_header && rows[found->header].count > found->width)
        found->width = rows[found->header].count;
}

extent extent_of(const cells *table) {
    enum { RUN = 3 };
    body b = {.table = table, .width = cells_usual_width(table), .key = -1};
    const size_t count = table->row_count, from = count / 4 > 0 ? count / 4 : count > 1,
                 to = count - count / 8, middle = count / 2;
    bool has_numbers = false;
    b.witnesses = b.width < MOST_WITNESSES ? b.width : MOST_WITNESSES;
    for (int c = 0; c < b.witnesses; c++) {
        const char *usual = cell_at(table, middle, c);
        b.columns[c] = column_facts_of(table, c, to - from > MOST_ROWS ? middle : from,
                                       to - from > MOST_ROWS ? middle + MOST_ROWS / 2 : to, "");
        has_numbers = has_numbers || b.columns[c].kind == GT_COLUMN_NUMBERS ||
                      b.columns[c].kind == GT_COLUMN_ORDER;
        const bool is_key =
            b.columns[c].kind == GT_COLUMN_ORDER ||
            (b.columns[c].kind == GT_COLUMN_TEXT && has_digit(usual) &&
             (middle + 1 == count || has_shape(cell_at(table, middle + 1, c), usual)));
        if (is_key && b.key < 0 && b.width > 1) b.key = c, b.usual_key = usual;
    }
    extent found = {.end = count, .width = b.width, .key = b.key};
    if (!has_numbers && b.width <= MOST_WITNESSES) return (extent){0};
    while (found.end > 0 && is_note(&b, found.end - 1)) found.end--;
    /* A title may look like a row of data, but not like several. */
    for (size_t run = 0; found.first + run < found.end && run < RUN;) {
        if (is_data(&b, found.first + run)) {
            run++;
        } else if (run > 0 && found.first > 0 && tally_of(&b, found.first - 1).words > 0 &&
                   table->rows[found.first - 1].fields == b.width && b.width > 1) {
            break; /* a bad row just under the header */
        } else {
            found.first += run + 1;
            run = 0;
        }
    }
    if (found.first < found.end) find_header(&b, &found);
    return found;
}
