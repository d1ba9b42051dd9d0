#include "variants/common/csr.h"

#include "kernels/sparse/inspect.h"

#include <math.h>
#include <stdlib.h>

static int by_value(const void *left, const void *right) {
    const int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    return (a > b) - (a < b);
}

double csr_entry(const gt_operand *matrix, int32_t row, int32_t column) {
    const int32_t *starts = matrix->data[GT_ROW_STARTS], *columns = matrix->data[GT_COLUMNS];
    if (starts[row] == starts[row + 1]) return 0;
    const int32_t *found =
        bsearch(&column, columns + starts[row], (size_t)(starts[row + 1] - starts[row]),
                sizeof column, by_value);
    return found ? gt_real_at(matrix->data[GT_VALUES], gt_dtype_is_single(matrix->dtype),
                              found - columns)
                 : 0;
}

int64_t csr_asymmetric_row(const gt_operand *matrix) {
    const int32_t *starts = matrix->data[GT_ROW_STARTS], *columns = matrix->data[GT_COLUMNS];
    const double slack = SYMMETRY_ROUNDOFFS * gt_dtype_roundoff(matrix->dtype);
    const bool single = gt_dtype_is_single(matrix->dtype);
    int32_t first = INT32_MAX;
#pragma omp parallel for reduction(min : first) if (matrix->nonzeros > 1 << 15)
    for (int32_t row = 0; row < (int32_t)matrix->shape[0]; row++) {
        for (int32_t i = starts[row]; i < starts[row + 1] && row < first; i++) {
            const double value = gt_real_at(matrix->data[GT_VALUES], single, i);
            if (!(fabs(value - csr_entry(matrix, columns[i], row)) <= slack * fabs(value)))
                first = row;
        }
    }
    return first == INT32_MAX ? -1 : first;
}

int64_t csr_bandwidth(const gt_operand *matrix) {
    const int32_t *starts = matrix->data[GT_ROW_STARTS], *columns = matrix->data[GT_COLUMNS];
    int32_t widest = 0;
    for (int32_t row = 0; row < (int32_t)matrix->shape[0]; row++)
        for (int32_t i = starts[row]; i < starts[row + 1]; i++)
            if (abs(columns[i] - row) > widest) widest = abs(columns[i] - row);
    return widest;
}

bool csr_is_dominant(const gt_operand *matrix) {
    static const double SLACK = 1e-5; /* for a file that gives six digits */
    const int32_t *starts = matrix->data[GT_ROW_STARTS], *columns = matrix->data[GT_COLUMNS];
    const bool single = gt_dtype_is_single(matrix->dtype);
    for (int32_t row = 0; row < (int32_t)matrix->shape[0]; row++) {
        double margin = 0;
        for (int32_t i = starts[row]; i < starts[row + 1]; i++)
            margin += (columns[i] == row ? 1 + SLACK : -1) *
                      fabs(gt_real_at(matrix->data[GT_VALUES], single, i));
        if (!(margin > 0)) return false;
    }
    return true;
}

bool csr_looks_definite(const gt_operand *matrix) {
    static const double SLACK = 1e-5; /* as above */
    const int32_t *starts = matrix->data[GT_ROW_STARTS], *columns = matrix->data[GT_COLUMNS];
    const bool single = gt_dtype_is_single(matrix->dtype);
    double sum = 0, trace = 0;
    for (int32_t row = 0; row < (int32_t)matrix->shape[0]; row++) {
        double diagonal = 0;
        for (int32_t i = starts[row]; i < starts[row + 1]; i++) {
            const double value = gt_real_at(matrix->data[GT_VALUES], single, i);
            sum += value;
            if (columns[i] == row) diagonal = value;
        }
        if (diagonal == 0 || (row > 0 && (diagonal > 0) != (trace > 0))) return false;
        trace += diagonal;
    }
    return sum / trace > -SLACK;
}

double csr_diagonal_decades(const gt_operand *matrix) {
    const int32_t *starts = matrix->data[GT_ROW_STARTS], *columns = matrix->data[GT_COLUMNS];
    double least = INFINITY, most = 0;
    for (int32_t row = 0; row < (int32_t)matrix->shape[0]; row++)
        for (int32_t i = starts[row]; i < starts[row + 1]; i++) {
            if (columns[i] != row) continue;
            const double size =
                fabs(gt_real_at(matrix->data[GT_VALUES], gt_dtype_is_single(matrix->dtype), i));
            if (size > 0) least = fmin(least, size), most = fmax(most, size);
        }
    return most > 0 ? log10(most) - log10(least) : 0;
}

/* An element is `reals` numbers: two if it is complex. */
static inline bool is_nonzero(const void *values, bool single, int reals, int64_t i) {
    return gt_real_at(values, single, reals * i) != 0 ||
           (reals == 2 && gt_real_at(values, single, 2 * i + 1) != 0);
}

static int32_t nonzeros_in_row(const gt_operand *dense, int64_t row) {
    const bool single = gt_dtype_is_single(dense->dtype);
    const int reals = gt_dtype_is_complex(dense->dtype) ? 2 : 1;
    int32_t count = 0;
    for (int64_t i = row * dense->shape[1]; i < (row + 1) * dense->shape[1]; i++)
        count += is_nonzero(dense->data[GT_VALUES], single, reals, i);
    return count;
}

int64_t csr_count_nonzeros(const gt_operand *dense) {
    int64_t count = 0;
#pragma omp parallel for reduction(+ : count) if (dense->shape[0] > 256)
    for (int64_t row = 0; row < dense->shape[0]; row++) count += nonzeros_in_row(dense, row);
    return count;
}

void csr_compress(const gt_operand *dense, gt_operand *out) {
    const int64_t rows = dense->shape[0], width = dense->shape[1];
    const bool single = gt_dtype_is_single(dense->dtype);
    const int reals = gt_dtype_is_complex(dense->dtype) ? 2 : 1;
    int32_t *starts = out->data[GT_ROW_STARTS], *columns = out->data[GT_COLUMNS];
    starts[0] = 0;
#pragma omp parallel for if (rows > 256)
    for (int64_t row = 0; row < rows; row++) starts[row + 1] = nonzeros_in_row(dense, row);
    for (int64_t row = 0; row < rows; row++) starts[row + 1] += starts[row];
#pragma omp parallel for if (rows > 256)
    for (int64_t row = 0; row < rows; row++) {
        for (int32_t column = 0, at = starts[row]; at < starts[row + 1]; column++) {
            const int64_t from = row * width + column;
            if (!is_nonzero(dense->data[GT_VALUES], single, reals, from)) continue;
            for (int part = 0; part < reals; part++)
                gt_real_put(out->data[GT_VALUES], gt_dtype_is_single(out->dtype),
                            (int64_t)reals * at + part,
                            gt_real_at(dense->data[GT_VALUES], single, reals * from + part));
            columns[at++] = column;
        }
    }
    out->nonzeros = starts[rows];
}

gt_status csr_allocate(gt_dtype dtype, int64_t rows, int64_t columns, int64_t nonzeros,
                       gt_operand *out, gt_error *error) {
    *out = gt_csr(dtype, GT_HOST, rows, columns, nonzeros, NULL, NULL, NULL);
    if (nonzeros > INT32_MAX || rows >= INT32_MAX)
        return GT_FAIL(error, GT_INVALID,
                       "it has more nonzeros or rows than 32-bit indices can count");
    for (int part = 0; part < GT_PARTS; part++) {
        out->data[part] = malloc(gt_operand_part_bytes(out, part) + 1);
        if (!out->data[part]) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the matrix");
    }
    return GT_OK;
}

gt_status csr_from_dense(const gt_operand *dense, gt_operand *out, gt_error *error) {
    GT_TRY(csr_allocate(gt_dtype_is_complex(dense->dtype) ? GT_C128 : GT_F64, dense->shape[0],
                        dense->shape[1], csr_count_nonzeros(dense), out, error));
    csr_compress(dense, out);
    return GT_OK;
}

bool is_square_system(const gt_operand *a, const gt_operand *in, const gt_operand *out) {
    const gt_operand vector = gt_dense(a->dtype, a->home, 1, a->shape, NULL);
    return a->format == GT_CSR && (a->dtype == GT_F32 || a->dtype == GT_F64) && a->shape[0] >= 1 &&
           a->shape[0] < INT32_MAX && a->shape[0] == a->shape[1] && a->nonzeros <= INT32_MAX &&
           gt_operand_same_layout(in, &vector) && gt_operand_same_layout(out, &vector);
}

void csr_note_size(int64_t rows, int64_t nonzeros, gt_metrics *features) {
    gt_metrics_set(features, "rows", (double)rows);
    gt_metrics_set(features, "nonzeros_per_row", (double)nonzeros / (double)rows);
}
