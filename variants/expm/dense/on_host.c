#include "variants/expm/dense/on_host.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { THREADED_FROM = 128 };

static inline long double at(precision type, const void *matrix, int64_t i) {
    return type == EXTENDED ? ((const long double *)matrix)[i]
                            : gt_real_at(matrix, type == SINGLE, i);
}

static inline void put(precision type, void *matrix, int64_t i, long double value) {
    if (type == EXTENDED)
        ((long double *)matrix)[i] = value;
    else
        gt_real_put(matrix, type == SINGLE, i, (double)value);
}

static gt_status load(algebra *al, const gt_operand *from, void *to, gt_error *error) {
    (void)error;
    const int32_t *starts = from->data[GT_ROW_STARTS], *columns = from->data[GT_COLUMNS];
    const bool single = gt_dtype_is_single(from->dtype), dense = from->format == GT_DENSE;
    const int64_t n = al->n;
    if (!dense) memset(to, 0, al->matrix_bytes);
#pragma omp parallel for if (n > THREADED_FROM)
    for (int64_t row = 0; row < n; row++)
        for (int64_t i = dense ? row * n : starts[row];
             i < (dense ? (row + 1) * n : starts[row + 1]); i++)
            put(al->precision, to, dense ? i : row * n + columns[i],
                gt_real_at(from->data[GT_VALUES], single, i));
    return GT_OK;
}

static gt_status store(algebra *al, const void *from, const gt_operand *to, gt_error *error) {
    (void)error;
#pragma omp parallel for if (al->n > THREADED_FROM)
    for (int64_t i = 0; i < al->n * al->n; i++)
        put(to->dtype == GT_F32 ? SINGLE : DOUBLE, to->data[GT_VALUES], i,
            at(al->precision, from, i));
    return GT_OK;
}

static void multiply_extended(int64_t n, double factor, const long double *a, const long double *b,
                              double keep, long double *c) {
#pragma omp parallel for if (n > 32)
    for (int64_t i = 0; i < n * n; i++) {
        long double sum = 0;
        for (int64_t k = 0; k < n; k++) sum += a[i / n * n + k] * b[k * n + i % n];
        c[i] = factor * sum + (keep == 0 ? 0 : keep * c[i]);
    }
}

static gt_status multiply(algebra *al, double factor, const void *a, const void *b, double keep,
                          void *c, gt_error *error) {
    (void)error;
    const int n = (int)al->n;
    if (al->precision == SINGLE)
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, (float)factor, a, n, b, n,
                    (float)keep, c, n);
    else if (al->precision == DOUBLE)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, factor, a, n, b, n, keep, c,
                    n);
    else
        multiply_extended(n, factor, a, b, keep, c);
    return GT_OK;
}

static gt_status add(algebra *al, long double identity, int count, const term *terms, void *out,
                     gt_error *error) {
    (void)error;
    const int64_t n = al->n;
#pragma omp parallel for if (n > THREADED_FROM)
    for (int64_t row = 0; row < n; row++) {
        for (int64_t i = row * n; i < (row + 1) * n; i++) {
            long double sum = 0;
            for (int t = count - 1; t >= 0; t--)
                sum += terms[t].factor * at(al->precision, terms[t].matrix, i);
            put(al->precision, out, i, i == row * (n + 1) ? sum + identity : sum);
        }
    }
    return GT_OK;
}

static square_survey survey_one(const algebra *al, const void *matrix, double identity) {
    const int64_t n = al->n;
    double row_sum = 0, largest = 0;
    uint64_t fault = 0;
#pragma omp parallel for reduction(max : row_sum, largest, fault) if (n > THREADED_FROM)
    for (int64_t row = 0; row < n; row++) {
        double sum = 0;
        for (int64_t i = row * n; i < (row + 1) * n; i++) {
            const double size =
                fabs((double)at(al->precision, matrix, i) + (i == row * (n + 1) ? identity : 0));
            sum += size;
            if (size > largest) largest = size;
            if (!isfinite(size) && ~(uint64_t)i > fault) fault = ~(uint64_t)i;
        }
        if (sum > row_sum) row_sum = sum;
    }
    return fault ? (square_survey){NAN, NAN, fault} : (square_survey){row_sum, largest, 0};
}

static gt_status survey(algebra *al, int count, void *const *matrices, double identity,
                        square_survey *out, gt_error *error) {
    (void)error;
    for (int i = 0; i < count; i++) out[i] = survey_one(al, matrices[i], identity);
    return GT_OK;
}

static gt_status magnitudes(algebra *al, const void *matrix, double identity, void *out,
                            gt_error *error) {
    (void)error;
    const int64_t n = al->n;
#pragma omp parallel for if (n > THREADED_FROM)
    for (int64_t row = 0; row < n; row++)
        for (int64_t i = row * n; i < (row + 1) * n; i++)
            put(al->precision, out, i,
                fabsl(at(al->precision, matrix, i) + (i == row * (n + 1) ? identity : 0)));
    return GT_OK;
}

static gt_status frobenius(algebra *al, const void *matrix, double *out, gt_error *error) {
    (void)error;
    long double squares = 0;
    for (int64_t i = 0; i < al->n * al->n; i++)
        squares += at(al->precision, matrix, i) * at(al->precision, matrix, i);
    *out = (double)sqrtl(squares);
    return GT_OK;
}

const algebra_ops host_algebra = {NULL, load, store, multiply, add, survey, magnitudes, frobenius};
