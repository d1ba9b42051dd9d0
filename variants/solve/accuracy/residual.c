#include "variants/solve/accuracy/residual.h"

#include "kernels/krylov/double_word.h"

row_residual residual_of_row(const gt_operand *a, int64_t row, double b, const double *x,
                             const double *correction) {
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    double_word sum = {b, 0};
    double terms = 0, size = 0;
    for (int32_t i = starts[row]; i < starts[row + 1]; i++) {
        const double value = gt_real_at(a->data[GT_VALUES], a->dtype == GT_F32, i);
        sum = double_word_subtract_product(
            sum, value, exact_sum(x[columns[i]], correction ? correction[columns[i]] : 0));
        terms += fabs(value * x[columns[i]]);
        size += fabs(value);
    }
    return (row_residual){sum.high + sum.low, terms, size == 0 ? INFINITY : size};
}

double distance_between(int64_t count, const double *x, const double *y) {
    long double squares = 0;
    for (int64_t i = 0; i < count; i++) {
        const long double apart = y ? x[i] - y[i] : x[i];
        squares += apart * apart;
    }
    return (double)sqrtl(squares);
}
