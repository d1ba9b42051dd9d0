#include "variants/common/real_file.h"

#include <gputune/matrix_market.h>
#include <gputune/npy.h>

#include "variants/common/csr.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool is_npy_file(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".npy") == 0;
}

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

static gt_status compress_npy(const gt_npy *file, const char *path, gt_operand *out,
                              gt_error *error) {
    const gt_operand *layout = gt_npy_layout(file);
    if (layout->rank < 1 || layout->rank > 2)
        return GT_FAIL(error, GT_INVALID,
                       "%s: it has %d dimensions, and must be a matrix or a vector", path,
                       layout->rank);
    if (gt_dtype_is_complex(layout->dtype)) {
        out->dtype = GT_C128;
        return GT_OK;
    }
    const int64_t shape[] = {layout->shape[0], layout->rank == 2 ? layout->shape[1] : 1};
    gt_operand dense = gt_dense(GT_F64, GT_HOST, 2, shape, NULL);
    dense.data[GT_VALUES] = malloc(gt_operand_bytes(&dense));
    if (!dense.data[GT_VALUES]) return GT_FAIL(error, GT_NO_MEMORY, "%s: out of memory", path);
    gt_status status =
        gt_npy_read(file, 0, shape[0] * shape[1], GT_F64, dense.data[GT_VALUES], error);
    if (status == GT_OK) status = csr_from_dense(&dense, out, error);
    free(dense.data[GT_VALUES]);
    return status;
}

static gt_status read_real(const gt_case *spec, const char *path, gt_operand *out,
                           gt_error *error) {
    *out = (gt_operand){0};
    if (is_npy_file(path)) {
        gt_npy *file = NULL;
        GT_TRY(gt_npy_open(path, &file, error));
        const gt_status status = compress_npy(file, path, out, error);
        gt_npy_close(file);
        GT_TRY(status);
    } else {
        GT_TRY(gt_matrix_market_read(path, out, error));
    }
    if (out->dtype == GT_F64) return GT_OK;
    return GT_FAIL(error, GT_INVALID, "%s: it is complex, and %s takes only real numbers", path,
                   gt_case_op(spec)->name);
}

gt_status read_square_matrix(const gt_case *spec, const char *axis, gt_operand *out,
                             gt_error *error) {
    const char *path = gt_case_text(spec, axis);
    GT_TRY(read_real(spec, path, out, error));
    if (out->shape[0] == out->shape[1]) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "%s: it is %" PRId64 " x %" PRId64 ", not square, and %s needs a square matrix",
                   path, out->shape[0], out->shape[1], gt_case_op(spec)->name);
}

static gt_status expand_vector(const gt_operand *read, const char *path, int64_t n, double **out,
                               gt_error *error) {
    const int64_t rows = read->shape[0], columns = read->shape[1];
    if (rows * columns != n || (rows != 1 && columns != 1))
        return GT_FAIL(error, GT_INVALID,
                       "%s: it is %" PRId64 " x %" PRId64
                       ", and the matrix needs a vector of %" PRId64,
                       path, rows, columns, n);
    *out = malloc((size_t)n * sizeof **out);
    if (!*out) return GT_FAIL(error, GT_NO_MEMORY, "%s: out of memory", path);
    for (int32_t i = 0; i < n; i++)
        (*out)[i] = columns == 1 ? csr_entry(read, i, 0) : csr_entry(read, 0, i);
    return GT_OK;
}

gt_status read_vector(const gt_case *spec, const char *axis, int64_t n, double **out,
                      gt_error *error) {
    const char *path = gt_case_text(spec, axis);
    gt_operand read;
    gt_status status = read_real(spec, path, &read, error);
    if (status == GT_OK) status = expand_vector(&read, path, n, out, error);
    gt_matrix_market_free(&read);
    return status == GT_OK ? round_to_dtype(gt_case_dtype(spec), *out, n, path, error) : status;
}

gt_status write_first_output(const gt_problem *problem, const gt_operand *operands,
                             const char *extension, FILE *file, gt_error *error) {
    const gt_operand *dense = operands;
    for (const gt_port *port = gt_case_op(problem->spec)->ports; port->role != GT_OUTPUT; port++)
        dense++;
    return strcmp(extension, ".npy") == 0 ? gt_npy_write(dense, file, error)
                                          : gt_matrix_market_write(dense, file, error);
}
