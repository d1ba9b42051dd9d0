#include "variants/common/matrix_file.h"

#include <gputune/array_file.h>
#include <gputune/matrix_market.h>

#include "variants/common/csr.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

gt_status round_to_dtype(gt_dtype dtype, double *values, int64_t count, const char *source,
                         gt_error *error) {
    double largest = 0;
    for (int64_t i = 0; i < count; i++) largest = fmax(largest, fabs(values[i]));
    if (dtype == GT_F32 && largest > 0 && largest < FLT_MIN)
        return GT_FAIL(error, GT_INVALID, "%s: its values are all too small for f32", source);
    for (int64_t i = 0; i < count; i++) {
        if (!(fabs(values[i]) <= (dtype == GT_F32 ? FLT_MAX : DBL_MAX)))
            return GT_FAIL(error, GT_INVALID, "%s: the value %g is too large for %s", source,
                           values[i], gt_dtype_name(dtype));
        if (dtype == GT_F32) values[i] = (float)values[i];
    }
    return GT_OK;
}

gt_status read_dense_as_csr(gt_array_file *file, const char *path, const int64_t shape[2],
                            gt_operand *out, gt_error *error) {
    const bool is_complex = gt_dtype_is_complex(gt_array_file_info(file)->dtype);
    gt_operand dense = gt_dense(is_complex ? GT_C128 : GT_F64, GT_HOST, 2, shape, NULL);
    dense.data[GT_VALUES] = malloc(gt_operand_bytes(&dense));
    if (!dense.data[GT_VALUES]) return GT_FAIL(error, GT_NO_MEMORY, "%s: out of memory", path);
    gt_status status = gt_array_file_read(file, GT_MATRIX_PAGES, 0, shape[0] * shape[1],
                                          dense.dtype, dense.data[GT_VALUES], error);
    if (status == GT_OK) status = csr_from_dense(&dense, out, error);
    free(dense.data[GT_VALUES]);
    return status;
}

static gt_status read_as_csr(gt_array_file *file, const char *path, bool takes_vector,
                             gt_operand *out, gt_error *error) {
    const gt_array_info *info = gt_array_file_info(file);
    const bool is_squeezed = info->is_matlab && info->rank > 2;
    const int rank = is_squeezed ? info->squeezed_rank : info->rank;
    const int64_t *sizes = is_squeezed ? info->squeezed : info->shape;
    if (takes_vector ? info->rank < 1 || rank > 2 : info->rank != 2)
        return GT_FAIL(error, GT_INVALID, "%s: its shape is %s, and it must be a matrix%s", path,
                       info->shape_text, takes_vector ? " or a vector" : "");
    if (info->is_sparse) return gt_array_file_read_sparse(file, out, error);
    const int64_t shape[] = {rank > 0 ? sizes[0] : 1, rank > 1 ? sizes[1] : 1};
    return read_dense_as_csr(file, path, shape, out, error);
}

gt_status read_csr(const char *path, bool takes_vector, gt_operand *out, gt_error *error) {
    gt_array_file *file = NULL;
    *out = (gt_operand){0};
    if (!gt_is_array_file(path)) return gt_matrix_market_read(path, out, error);
    GT_TRY(gt_array_file_open(path, &file, error));
    const gt_status status = read_as_csr(file, path, takes_vector, out, error);
    gt_array_file_close(file);
    return status;
}

gt_status read_square_matrix(const gt_case *spec, const char *axis, gt_operand *out,
                             gt_error *error) {
    const char *path = gt_case_text(spec, axis);
    GT_TRY(read_csr(path, true, out, error));
    if (out->shape[0] == out->shape[1]) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "%s: it is %" PRId64 " x %" PRId64 ", not square, and %s needs a square matrix",
                   path, out->shape[0], out->shape[1], gt_case_op(spec)->name);
}

/* A single row is taken for a column. */
static gt_status expand_columns(const gt_operand *read, const char *path, int64_t n,
                                bool takes_several, file_vectors *out, gt_error *error) {
    const int64_t rows = read->shape[0], columns = read->shape[1];
    const int32_t *starts = read->data[GT_ROW_STARTS], *indices = read->data[GT_COLUMNS];
    const char *values = read->data[GT_VALUES];
    const bool is_row = rows == 1 && columns == n;
    if (!is_row && (rows != n || (columns > 1 && !takes_several)))
        return GT_FAIL(error, GT_INVALID,
                       "%s: it is %" PRId64 " x %" PRId64
                       ", and the matrix needs a vector of %" PRId64 "%s",
                       path, rows, columns, n, takes_several ? ", or one in each column" : "");
    if (rows * columns > INT32_MAX)
        return GT_FAIL(error, GT_INVALID,
                       "%s: it is %" PRId64 " x %" PRId64 ", more elements than 32 bits can count",
                       path, rows, columns);
    const size_t size = gt_dtype_size(read->dtype);
    *out = (file_vectors){calloc((size_t)(rows * columns), size), is_row ? 1 : columns,
                          gt_dtype_is_complex(read->dtype)};
    if (!out->values) return GT_FAIL(error, GT_NO_MEMORY, "%s: out of memory", path);
    for (int64_t row = 0; row < rows; row++)
        for (int32_t i = starts[row]; i < starts[row + 1]; i++)
            memcpy((char *)out->values + (size_t)(indices[i] * rows + row) * size,
                   values + (size_t)i * size, size);
    return GT_OK;
}

gt_status read_vectors(const gt_case *spec, const char *axis, int64_t n, bool takes_several,
                       file_vectors *out, gt_error *error) {
    const char *path = gt_case_text(spec, axis);
    gt_operand read;
    gt_status status = read_csr(path, true, &read, error);
    if (status == GT_OK) status = expand_columns(&read, path, n, takes_several, out, error);
    gt_matrix_market_free(&read);
    GT_TRY(status);
    return round_to_dtype(gt_case_dtype(spec), out->values,
                          n * out->count * (out->is_complex ? 2 : 1), path, error);
}
