#include <gputune/matrix_market.h>

#include "harness/library/core/text.h"
#include "harness/library/inputs/triplets.h"
#include <gputune/text.h>

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum field { REAL, DOUBLE, INTEGER, UNSIGNED_INTEGER, COMPLEX, PATTERN } field;

enum { MOST_WORDS = 6 };

typedef struct reader {
    gt_lines *lines;
    char *words[MOST_WORDS];
    int count; /* of words on the current line; 0 at the end of the file */
    bool is_array;
    int dimensions; /* the sizes in the header, and the indices of an entry: 1 for a vector */
    field field;
    int64_t promised;
    triplets list;
} reader;

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == '\x1A';
}

/* Splits the next line that has any words. After the banner, '%' starts a comment. */
static gt_status next_words(reader *in, bool is_banner, gt_error *error) {
    for (in->count = 0; in->count == 0;) {
        char *at = NULL;
        GT_TRY(gt_lines_next(in->lines, &at, error));
        if (!at) break;
        while (in->count < MOST_WORDS) {
            while (is_blank(*at)) *at++ = '\0';
            if (!*at || (*at == '%' && !is_banner)) break;
            in->words[in->count++] = at;
            while (*at && !is_blank(*at)) at++;
        }
    }
    return GT_OK;
}

static gt_status pick(const char *word, const char *what, const char *const *names, int *out,
                      gt_error *error) {
    for (*out = 0; names[*out]; ++*out)
        if (strcasecmp(word, names[*out]) == 0) return GT_OK;
    gt_error_unknown(error, what, word, names);
    return GT_INVALID;
}

static gt_status read_banner(reader *in, gt_error *error) {
    GT_TRY(next_words(in, true, error));
    if (in->count == 0) return GT_FAIL(error, GT_INVALID, "the file is empty");
    /* A vector has no symmetry, so its banner may end before that word. */
    const bool is_vector = in->count > 1 && strcasecmp(in->words[1], "vector") == 0;
    if (in->words[0][0] != '%' ||
        strcasecmp(in->words[0] + strspn(in->words[0], "%"), "MatrixMarket") != 0 ||
        in->count < (is_vector ? 4 : 5))
        return GT_FAIL(error, GT_INVALID,
                       "not a Matrix Market file: it must start with a banner like "
                       "'%%%%MatrixMarket matrix coordinate real general'");
    int object = 0, format = 0, kind = 0, mirror = 0;
    GT_TRY(pick(in->words[1], "object", (const char *const[]){"matrix", "vector", NULL}, &object,
                error));
    GT_TRY(pick(in->words[2], "format", (const char *const[]){"coordinate", "array", NULL}, &format,
                error));
    GT_TRY(pick(in->words[3], "field",
                (const char *const[]){"real", "double", "integer", "unsigned-integer", "complex",
                                      "pattern", NULL},
                &kind, error));
    GT_TRY(pick(in->count > 4 ? in->words[4] : "general", "symmetry",
                (const char *const[]){"general", "symmetric", "skew-symmetric", "hermitian", NULL},
                &mirror, error));
    in->is_array = format == 1;
    in->dimensions = is_vector ? 1 : 2;
    in->field = (field)kind;
    in->list.is_complex = in->field == COMPLEX;
    in->list.symmetry = (symmetry)mirror;
    if (in->is_array && in->field == PATTERN)
        return GT_FAIL(error, GT_INVALID, "an array cannot have the field 'pattern'");
    return GT_OK;
}

static gt_status whole_number(const char *word, const char *what, int64_t min, int64_t max,
                              int64_t *out, gt_error *error) {
    /* Plain digits are nearly every index in a file, and much quicker than the general parser. */
    int64_t digits = 0;
    const char *at = word;
    for (; *at >= '0' && *at <= '9' && at - word < 15; at++) digits = 10 * digits + (*at - '0');
    double value = (double)digits;
    if ((*at && !gt_text_number(word, &value)) || value != floor(value) || value < (double)min ||
        value > (double)max)
        return GT_FAIL(error, GT_INVALID,
                       "the %s is '%.40s': it must be a whole number from %" PRId64 " to %" PRId64,
                       what, word, min, max);
    *out = (int64_t)value;
    return GT_OK;
}

static gt_status read_size(reader *in, gt_error *error) {
    GT_TRY(next_words(in, false, error));
    if (in->count == 0)
        return GT_FAIL(error, GT_INVALID,
                       "the file is truncated: it ends before the line of sizes");
    const int sizes = in->count - !in->is_array;
    if (sizes == 2) in->dimensions = 2; /* some programs lay a vector out as a matrix */
    if (sizes != in->dimensions)
        return GT_FAIL(error, GT_INVALID, "the line of sizes must be '%s%s'",
                       in->dimensions == 1 ? "LENGTH" : "ROWS COLUMNS",
                       in->is_array ? "" : " ENTRIES");
    int64_t rows = 0, columns = 1;
    GT_TRY(whole_number(in->words[0], "number of rows", 1, INT32_MAX - 1, &rows, error));
    if (sizes == 2)
        GT_TRY(whole_number(in->words[1], "number of columns", 1, INT32_MAX - 1, &columns, error));
    if (in->list.symmetry != GENERAL && rows != columns)
        return GT_FAIL(error, GT_INVALID,
                       "a %" PRId64 " x %" PRId64
                       " matrix is not square, so it cannot be stored as a triangle",
                       rows, columns);
    if (!in->is_array)
        GT_TRY(whole_number(in->words[sizes], "number of entries", 0, INT32_MAX, &in->promised,
                            error));
    else if (in->list.symmetry == GENERAL)
        in->promised = rows * columns;
    else
        in->promised = rows * (rows + (in->list.symmetry == SKEW_SYMMETRIC ? -1 : 1)) / 2;
    GT_TRY(triplets_check_rows(rows, in->promised, error));
    in->list.rows = (int32_t)rows;
    in->list.columns = (int32_t)columns;
    return GT_OK;
}

static gt_status read_value(char *word, const triplet *entry, double *out, gt_error *error) {
    if (!gt_text_number(word, out)) {
        char *exponent = strpbrk(word, "dD"); /* as Fortran writes it */
        const char letter = *(exponent ? exponent : word);
        if (exponent) *exponent = 'e';
        const bool parsed = gt_text_number(word, out);
        if (exponent) *exponent = letter;
        if (!parsed)
            return GT_FAIL(error, GT_INVALID, "'%.40s' is not a number%s", word,
                           strchr(word, ',') ? ": the decimal mark must be a point" : "");
    }
    if (!isfinite(*out))
        return GT_FAIL(error, GT_INVALID, "entry (%d, %d) is %s", entry->row + 1, entry->column + 1,
                       isnan(*out) ? "NaN" : "infinite");
    return GT_OK;
}

/* An array's entry arrives with its position already in `entry`. */
static gt_status read_entry(reader *in, triplet entry, gt_error *error) {
    const int indices = in->is_array ? 0 : in->dimensions;
    const int values = in->field == PATTERN ? 0 : 1 + (in->field == COMPLEX);
    if (in->count != indices + values)
        return GT_FAIL(error, GT_INVALID,
                       "the banner calls for %d number%s on a line, and this one has %s",
                       indices + values, indices + values == 1 ? "" : "s",
                       in->count < indices + values ? "fewer: is the file truncated?" : "more");
    if (indices) {
        int64_t row = 0, column = 1;
        GT_TRY(whole_number(in->words[0], "row", 1, in->list.rows, &row, error));
        if (indices == 2)
            GT_TRY(whole_number(in->words[1], "column", 1, in->list.columns, &column, error));
        entry = (triplet){.row = (int32_t)row - 1, .column = (int32_t)column - 1, .real = 1};
    }
    if (values > 0) GT_TRY(read_value(in->words[indices], &entry, &entry.real, error));
    if (values > 1) GT_TRY(read_value(in->words[indices + 1], &entry, &entry.imag, error));

    const bool is_zero = entry.real == 0 && entry.imag == 0;
    if (entry.row == entry.column && in->list.symmetry == SKEW_SYMMETRIC && !is_zero)
        return GT_FAIL(error, GT_INVALID, "the diagonal of a skew-symmetric matrix must be zero");
    if (entry.row == entry.column && in->list.symmetry == HERMITIAN && entry.imag != 0)
        return GT_FAIL(error, GT_INVALID, "the diagonal of a Hermitian matrix must be real");
    return in->is_array && is_zero ? GT_OK : triplets_add(&in->list, entry, error);
}

static int32_t first_stored_row(symmetry kind, int32_t column) {
    return kind == GENERAL ? 0 : column + (kind == SKEW_SYMMETRIC);
}

static gt_status read_entries(reader *in, gt_error *error) {
    GT_TRY(read_banner(in, error));
    GT_TRY(read_size(in, error));
    triplet position = {.row = first_stored_row(in->list.symmetry, 0)};
    for (int64_t i = 0; i < in->promised; i++) {
        GT_TRY(next_words(in, false, error));
        if (in->count == 0)
            return GT_FAIL(error, GT_INVALID,
                           "the file is truncated: it holds %" PRId64 " of the %" PRId64
                           " entries that its header promises",
                           i, in->promised);
        GT_TRY(read_entry(in, position, error));
        if (in->is_array && ++position.row == in->list.rows)
            position.row = first_stored_row(in->list.symmetry, ++position.column);
    }
    GT_TRY(next_words(in, false, error));
    if (in->count)
        return GT_FAIL(error, GT_INVALID,
                       "there are more than the %" PRId64 " entries that the header promises",
                       in->promised);
    return GT_OK;
}

gt_status gt_matrix_market_read(const char *path, gt_operand *out, gt_error *error) {
    reader in = {0};
    *out = (gt_operand){0};
    gt_status status = gt_lines_open(path, &in.lines, error);
    if (status == GT_OK) status = read_entries(&in, error);
    const long line = status != GT_OK && in.lines ? gt_lines_number(in.lines) : 0;
    if (status == GT_OK) status = triplets_to_csr(&in.list, out, error);
    gt_lines_close(in.lines);
    free(in.list.entries);
    if (status == GT_OK) return GT_OK;
    gt_matrix_market_free(out);
    return line ? GT_CONTEXT(error, status, "%s:%ld", path, line)
                : GT_CONTEXT(error, status, "%s", path);
}

gt_status gt_matrix_market_is_array(const char *path, bool *out, gt_error *error) {
    reader in = {0};
    gt_status status = gt_lines_open(path, &in.lines, error);
    if (status == GT_OK) status = read_banner(&in, error);
    gt_lines_close(in.lines);
    *out = in.is_array;
    return status == GT_OK ? GT_OK : GT_CONTEXT(error, status, "%s", path);
}

void gt_matrix_market_free(gt_operand *matrix) {
    for (int part = 0; part < GT_PARTS; part++) {
        free(matrix->data[part]);
        matrix->data[part] = NULL;
    }
}

gt_status gt_matrix_market_write(const gt_operand *dense, FILE *file, gt_error *error) {
    if (dense->format != GT_DENSE || dense->rank < 1 || dense->rank > 2 ||
        gt_dtype_roundoff(dense->dtype) == 0)
        return GT_FAIL(error, GT_INVALID,
                       "a Matrix Market array holds one floating-point vector or matrix");
    const int64_t rows = dense->shape[0], columns = dense->rank == 2 ? dense->shape[1] : 1;
    const int reals = gt_dtype_is_complex(dense->dtype) ? 2 : 1;
    fprintf(file, "%%%%MatrixMarket matrix array %s general\n%" PRId64 " %" PRId64 "\n",
            reals == 2 ? "complex" : "real", rows, columns);
    for (int64_t column = 0; column < columns; column++) {
        for (int64_t i = 0; i < rows * reals; i++) {
            /* 17 digits for a float too: read back as a double, it is then the very number that was
             * checked. */
            const int64_t at = (i / reals * columns + column) * reals + i % reals;
            fprintf(file, "%.17g%c", gt_element_at(dense->data[GT_VALUES], dense->dtype, at),
                    i % reals == reals - 1 ? '\n' : ' ');
        }
    }
    return ferror(file) ? GT_FAIL(error, GT_FAILED, "cannot write: %s", strerror(errno)) : GT_OK;
}
