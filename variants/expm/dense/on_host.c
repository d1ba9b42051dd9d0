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

/* What a pass over the rows of a matrix works on. Each uses some of these. */
typedef struct pass {
    const algebra *al;
    const gt_operand *operand;
    const void *from;
    void *to;
    long double identity;
    int count;
    const term *terms;
} pass;

/* A parallel region costs a system call even with one thread, which a batch of small matrices would
 * pay many times for each member. */
static gt_status each_row(void (*work)(const pass *p, int64_t n, int64_t row), pass p) {
    const int64_t n = p.al->n;
    if (n > THREADED_FROM) {
#pragma omp parallel for
        for (int64_t row = 0; row < n; row++) work(&p, n, row);
    } else {
        for (int64_t row = 0; row < n; row++) work(&p, n, row);
    }
    return GT_OK;
}

static void load_row(const pass *p, int64_t n, int64_t row) {
    const gt_operand *from = p->operand;
    const int32_t *starts = from->data[GT_ROW_STARTS], *columns = from->data[GT_COLUMNS];
    const bool single = gt_dtype_is_single(from->dtype), dense = from->format == GT_DENSE;
    for (int64_t i = dense ? row * n : starts[row]; i < (dense ? (row + 1) * n : starts[row + 1]);
         i++)
        put(p->al->precision, p->to, dense ? i : row * n + columns[i],
            gt_real_at(from->data[GT_VALUES], single, i));
}

static gt_status load(algebra *al, const gt_operand *from, void *to, gt_error *error) {
    (void)error;
    if (from->format != GT_DENSE) memset(to, 0, al->matrix_bytes);
    return each_row(load_row, (pass){al, from, .to = to});
}

static void store_row(const pass *p, int64_t n, int64_t row) {
    for (int64_t i = row * n; i < (row + 1) * n; i++)
        put(p->operand->dtype == GT_F32 ? SINGLE : DOUBLE, p->operand->data[GT_VALUES], i,
            at(p->al->precision, p->from, i));
}

static gt_status store(algebra *al, const void *from, const gt_operand *to, gt_error *error) {
    (void)error;
    return each_row(store_row, (pass){al, to, .from = from});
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

static void add_row(const pass *p, int64_t n, int64_t row) {
    const precision type = p->al->precision;
    for (int64_t i = row * n; i < (row + 1) * n; i++) {
        long double sum = 0;
        for (int t = p->count - 1; t >= 0; t--)
            sum += p->terms[t].factor * at(type, p->terms[t].matrix, i);
        put(type, p->to, i, i == row * (n + 1) ? sum + p->identity : sum);
    }
}

static gt_status add(algebra *al, long double identity, int count, const term *terms, void *out,
                     gt_error *error) {
    (void)error;
    return each_row(add_row,
                    (pass){al, .to = out, .identity = identity, .count = count, .terms = terms});
}

static square_survey merged(square_survey a, square_survey b) {
    return (square_survey){fmax(a.row_sum, b.row_sum), fmax(a.largest, b.largest),
                           a.fault > b.fault ? a.fault : b.fault};
}
#pragma omp declare reduction(merge:square_survey : omp_out = merged(omp_out, omp_in))

static square_survey survey_row(const algebra *al, const void *matrix, double identity,
                                int64_t row) {
    const int64_t n = al->n;
    square_survey found = {0};
    for (int64_t i = row * n; i < (row + 1) * n; i++) {
        const double size =
            fabs((double)at(al->precision, matrix, i) + (i == row * (n + 1) ? identity : 0));
        found.row_sum += size;
        if (size > found.largest) found.largest = size;
        if (!isfinite(size) && !found.fault) found.fault = ~(uint64_t)i;
    }
    return found;
}

static square_survey survey_one(const algebra *al, const void *matrix, double identity) {
    square_survey all = {0};
    if (al->n > THREADED_FROM) {
#pragma omp parallel for reduction(merge : all)
        for (int64_t row = 0; row < al->n; row++)
            all = merged(all, survey_row(al, matrix, identity, row));
    } else {
        for (int64_t row = 0; row < al->n; row++)
            all = merged(all, survey_row(al, matrix, identity, row));
    }
    return all.fault ? (square_survey){NAN, NAN, all.fault} : all;
}

static gt_status survey(algebra *al, int count, void *const *matrices, double identity,
                        square_survey *out, gt_error *error) {
    (void)error;
    for (int i = 0; i < count; i++) out[i] = survey_one(al, matrices[i], identity);
    return GT_OK;
}

static void magnitudes_row(const pass *p, int64_t n, int64_t row) {
    for (int64_t i = row * n; i < (row + 1) * n; i++)
        put(p->al->precision, p->to, i,
            fabsl(at(p->al->precision, p->from, i) + (i == row * (n + 1) ? p->identity : 0)));
}

static gt_status magnitudes(algebra *al, const void *matrix, double identity, void *out,
                            gt_error *error) {
    (void)error;
    return each_row(magnitudes_row, (pass){al, .from = matrix, .to = out, .identity = identity});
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
