#include "harness/library/inputs/triplets.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* An entry placed in its row. */
typedef struct cell {
    int32_t column;
    int32_t source; /* its index in the list; the complement of that for a mirror image */
} cell;

gt_status triplets_check_rows(int64_t rows, int64_t entries, gt_error *error) {
    enum { MOST_EMPTY_ROWS = 1 << 22 };
    if (rows - MOST_EMPTY_ROWS <= 2 * entries) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "%" PRId64 " entries leave more than %d of its %" PRId64
                   " rows empty: check the sizes",
                   entries, MOST_EMPTY_ROWS, rows);
}

gt_status triplets_add(triplets *list, triplet entry, gt_error *error) {
    if (list->count == list->capacity) {
        const size_t capacity = list->capacity ? 2 * list->capacity : 1024;
        triplet *grown = realloc(list->entries, capacity * sizeof *grown);
        if (!grown)
            return GT_FAIL(error, GT_NO_MEMORY, "out of memory after %zu entries", list->count);
        list->entries = grown;
        list->capacity = capacity;
    }
    list->entries[list->count++] = entry;
    return GT_OK;
}

static bool has_mirror(const triplets *list, const triplet *entry) {
    return list->symmetry != GENERAL && entry->row != entry->column;
}

static int by_column(const void *left, const void *right) {
    const cell *a = left, *b = right;
    if (a->column != b->column) return a->column < b->column ? -1 : 1;
    return (a->source > b->source) - (a->source < b->source);
}

/* A counting sort. Afterwards ends[row] is where that row's cells end. */
static void scatter(const triplets *list, int32_t *ends, cell *cells) {
    for (const triplet *entry = list->entries; entry < list->entries + list->count; entry++) {
        ends[entry->row + 1]++;
        if (has_mirror(list, entry)) ends[entry->column + 1]++;
    }
    for (int32_t row = 0; row < list->rows; row++) ends[row + 1] += ends[row];
    for (int32_t i = 0; i < (int32_t)list->count; i++) {
        const triplet *entry = &list->entries[i];
        cells[ends[entry->row]++] = (cell){entry->column, i};
        if (has_mirror(list, entry)) cells[ends[entry->column]++] = (cell){entry->row, ~i};
    }
}

static void sort_row(cell *cells, int32_t count) {
    for (int32_t i = 1; i < count; i++) {
        if (cells[i].column < cells[i - 1].column) {
            qsort(cells, (size_t)count, sizeof *cells, by_column);
            return;
        }
    }
}

static triplet value_of(const triplets *list, cell at) {
    if (at.source >= 0) return list->entries[at.source];
    triplet entry = list->entries[~at.source];
    if (list->symmetry == SKEW_SYMMETRIC) entry.real = -entry.real;
    if (list->symmetry != SYMMETRIC) entry.imag = -entry.imag;
    return entry;
}

static gt_status append_row(const triplets *list, int32_t row, const cell *cells, int32_t count,
                            gt_operand *out, gt_error *error) {
    double *values = out->data[GT_VALUES];
    int32_t *columns = out->data[GT_COLUMNS];
    for (int32_t i = 0; i < count;) {
        const cell first = cells[i];
        double real = 0, imag = 0;
        for (; i < count && cells[i].column == first.column; i++) {
            if ((cells[i].source < 0) != (first.source < 0))
                return GT_FAIL(error, GT_INVALID,
                               "it holds both (%d, %d) and (%d, %d), but its banner promises one "
                               "triangle: change the banner to 'general'",
                               row + 1, first.column + 1, first.column + 1, row + 1);
            const triplet entry = value_of(list, cells[i]);
            real += entry.real;
            imag += entry.imag;
        }
        if (!isfinite(real) || !isfinite(imag))
            return GT_FAIL(error, GT_INVALID, "the duplicates of entry (%d, %d) sum to infinity",
                           row + 1, first.column + 1);
        const int64_t at = out->nonzeros++;
        columns[at] = first.column;
        values[list->is_complex ? 2 * at : at] = real;
        if (list->is_complex) values[2 * at + 1] = imag;
    }
    return GT_OK;
}

gt_status triplets_to_csr(const triplets *list, gt_operand *out, gt_error *error) {
    const gt_dtype dtype = list->is_complex ? GT_C128 : GT_F64;
    *out = gt_csr(dtype, GT_HOST, list->rows, list->columns, 0, NULL, NULL, NULL);
    size_t total = list->count;
    for (size_t i = 0; i < list->count; i++) total += has_mirror(list, &list->entries[i]);
    if (total > INT32_MAX)
        return GT_FAIL(error, GT_INVALID, "its %zu entries are more than 32-bit indices can hold",
                       total);

    int32_t *starts = out->data[GT_ROW_STARTS] = calloc((size_t)list->rows + 1, sizeof *starts);
    out->data[GT_COLUMNS] = calloc(total + 1, sizeof(int32_t));
    out->data[GT_VALUES] = calloc(total + 1, gt_dtype_size(dtype));
    cell *cells = calloc(total + 1, sizeof *cells);
    if (!starts || !out->data[GT_COLUMNS] || !out->data[GT_VALUES] || !cells) {
        free(cells);
        return GT_FAIL(error, GT_NO_MEMORY, "out of memory for %zu entries", total);
    }
    scatter(list, starts, cells);
    gt_status status = GT_OK;
    for (int32_t row = 0, begin = 0; row < list->rows && status == GT_OK; row++) {
        const int32_t end = starts[row];
        starts[row] = (int32_t)out->nonzeros;
        sort_row(cells + begin, end - begin);
        status = append_row(list, row, cells + begin, end - begin, out, error);
        begin = end;
    }
    starts[list->rows] = (int32_t)out->nonzeros;
    free(cells);
    return status;
}
