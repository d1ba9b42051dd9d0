#include "variants/solve/structure.h"

#include "kernels/sparse/iteration.h"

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
