#include "harness/library/inputs/sparse.h"

#include "harness/library/inputs/triplets.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct assembly {
    const sparse_arrays *from;
    triplets list;
    gt_error *error;
} assembly;

static gt_status damaged(const assembly *a, const char *why) {
    return GT_FAIL(a->error, GT_INVALID, "the sparse matrix is damaged: %s", why);
}

/* In 32 bits, so that no product of indices and sizes can overflow. */
static gt_status index_at(const assembly *a, const stored_array *array, int64_t i, int64_t *out) {
    int32_t index = 0;
    if (stored_read(array, GT_VECTOR_PAGES, i, 1, GT_I32, &index, NULL) != GT_OK)
        return damaged(a, "an index is missing, or is not a whole number within 32 bits");
    *out = index;
    return GT_OK;
}

/* Adds value number `i`. Messages count from 1 for MATLAB, and from 0 for SciPy. */
static gt_status add(assembly *a, int64_t row, int64_t column, int64_t i) {
    const sparse_arrays *from = a->from;
    const int base = from->values.is_matlab;
    double value[2];
    if (row < 0 || row >= from->rows || column < 0 || column >= from->columns)
        return GT_FAIL(a->error, GT_INVALID,
                       "entry (%" PRId64 ", %" PRId64 ") is outside its %" PRId64 " x %" PRId64
                       " matrix",
                       row + base, column + base, from->rows, from->columns);
    if ((double)i >= stored_count(&from->values)) return damaged(a, "it has too few values");
    if (stored_read(&from->values, GT_VECTOR_PAGES, i, 1, GT_C128, value, NULL) != GT_OK)
        return GT_FAIL(a->error, GT_INVALID,
                       "entry (%" PRId64 ", %" PRId64 ") is not a finite number", row + base,
                       column + base);
    /* Blocks and diagonals are filled out with zeros, which are no part of the pattern. */
    if ((from->format == BSR || from->format == DIA) && value[0] == 0 && value[1] == 0)
        return GT_OK;
    return triplets_add(&a->list, (triplet){(int32_t)row, (int32_t)column, value[0], value[1]},
                        a->error);
}

static gt_status add_coordinates(assembly *a) {
    const sparse_arrays *from = a->from;
    const double count = stored_count(&from->values);
    if (stored_count(&from->outer) != count || stored_count(&from->indices) != count)
        return damaged(a, "its rows, columns and values differ in number");
    for (int64_t i = 0, row = 0, column = 0; i < (int64_t)count; i++) {
        GT_TRY(index_at(a, &from->outer, i, &row));
        GT_TRY(index_at(a, &from->indices, i, &column));
        GT_TRY(add(a, row, column, i));
    }
    return GT_OK;
}

/* CSR is BSR with blocks of one element, and CSC is the CSR of the transpose. */
static gt_status add_compressed(assembly *a, int64_t height, int64_t width) {
    const sparse_arrays *from = a->from;
    const bool by_columns = from->format == CSC;
    const int64_t length = by_columns ? from->columns : from->rows, size = height * width;
    int64_t next = 0, end = 0, index = 0;
    if (stored_count(&from->outer) != (double)length / (double)height + 1)
        return damaged(a, "its index pointers do not match its shape");
    GT_TRY(index_at(a, &from->outer, 0, &end));
    if (end != 0) return damaged(a, "its index pointers do not start at 0");
    for (int64_t line = 0; line < length / height; line++) {
        GT_TRY(index_at(a, &from->outer, line + 1, &end));
        if (end < next) return damaged(a, "its index pointers do not ascend");
        for (; next < end; next++) {
            GT_TRY(index_at(a, &from->indices, next, &index));
            for (int64_t k = 0; k < size; k++) {
                const int64_t outer = line * height + k / width, inner = index * width + k % width;
                GT_TRY(add(a, by_columns ? inner : outer, by_columns ? outer : inner,
                           next * size + k));
            }
        }
    }
    return GT_OK;
}

/* A diagonal is stored by column, and what falls outside the matrix means nothing. */
static gt_status add_diagonals(assembly *a) {
    const sparse_arrays *from = a->from;
    if (from->values.rank != 2 || stored_count(&from->indices) != (double)from->values.shape[0])
        return damaged(a, "its diagonals do not match their offsets");
    const int64_t length = from->values.shape[1];
    for (int64_t diagonal = 0, offset = 0; diagonal < from->values.shape[0]; diagonal++) {
        GT_TRY(index_at(a, &from->indices, diagonal, &offset));
        for (int64_t column = 0; column < length && column < from->columns; column++)
            if (column >= offset && column - offset < from->rows)
                GT_TRY(add(a, column - offset, column, diagonal * length + column));
    }
    return GT_OK;
}

static gt_status add_entries(assembly *a) {
    const sparse_arrays *from = a->from;
    const int64_t *block = from->values.shape + 1;
    if (from->format == COO) return add_coordinates(a);
    if (from->format == DIA) return add_diagonals(a);
    if (from->format != BSR) return add_compressed(a, 1, 1);
    if (from->values.rank != 3 || block[0] < 1 || block[1] < 1 || from->rows % block[0] ||
        from->columns % block[1])
        return damaged(a, "its blocks do not divide its shape");
    return add_compressed(a, block[0], block[1]);
}

gt_status sparse_to_csr(const sparse_arrays *from, gt_operand *out, gt_error *error) {
    const double values = stored_count(&from->values);
    if (from->rows >= INT32_MAX || from->columns >= INT32_MAX || values > INT32_MAX)
        return GT_FAIL(error, GT_INVALID,
                       "it has more rows, columns or entries than 32-bit indices can count");
    GT_TRY(triplets_check_rows(from->rows, (int64_t)values, error));
    assembly a = {from,
                  {.rows = (int32_t)from->rows,
                   .columns = (int32_t)from->columns,
                   .is_complex = from->values.is_complex},
                  error};
    gt_status status = add_entries(&a);
    if (status == GT_OK) status = triplets_to_csr(&a.list, out, error);
    free(a.list.entries);
    /* True and True make True, as in SciPy. */
    for (int64_t i = 0; status == GT_OK && from->values.is_boolean && i < out->nonzeros; i++)
        ((double *)out->data[GT_VALUES])[i] = ((double *)out->data[GT_VALUES])[i] != 0;
    return status;
}
