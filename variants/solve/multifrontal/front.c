#include "variants/solve/multifrontal/front.h"

#include <cblas.h>
#include <float.h>
#include <lapack.h>
#include <math.h>

/* A pivot must be at least this share of its column's largest entry. A lower one leaves fewer
 * columns to the parent, and more error for refinement to take out. */
static const double THRESHOLD = 0.01;

enum { PANEL = 32 };

bool front_cholesky(front *f) {
    const int k = f->eliminated = f->summed, n = f->size;
    double *l11 = f->values, *l21 = front_at(f, k, 0);
    int info = 0;
    LAPACK_dpotrf("L", &k, l11, &n, &info);
    if (info != 0) return false;
    if (n > k) {
        cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, n - k, k, 1,
                    l11, n, l21, n);
        cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, n - k, k, -1, l21, n, 1,
                    front_at(f, k, k), n);
        cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasNoTrans, CblasNonUnit, n - k, k, -1,
                    l11, n, l21, n);
    }
    LAPACK_dtrtri("L", "N", &k, l11, &n, &info);
    return info == 0;
}

static void swap_names(int32_t *names, int32_t a, int32_t b) {
    const int32_t name = names[a];
    names[a] = names[b];
    names[b] = name;
}

static void swap_columns(const front *f, int32_t a, int32_t b) {
    if (a == b) return;
    cblas_dswap(f->size, front_at(f, 0, a), 1, front_at(f, 0, b), 1);
    swap_names(f->columns, a, b);
}

static void swap_rows(const front *f, int32_t a, int32_t b) {
    if (a == b) return;
    cblas_dswap(f->size, front_at(f, a, 0), f->size, front_at(f, b, 0), f->size);
    swap_names(f->rows, a, b);
}

/* The row of the next column's pivot, or -1. */
static int32_t find_pivot(const front *f) {
    const int32_t k = f->eliminated;
    const double *column = front_at(f, 0, k);
    const int32_t best = k + (int32_t)cblas_idamax(f->summed - k, column + k, 1),
                  largest = k + (int32_t)cblas_idamax(f->size - k, column + k, 1);
    return fabs(column[best]) >= fmax(THRESHOLD * fabs(column[largest]), DBL_MIN) ? best : -1;
}

/* Tries each column up to `end`, and keeps only those up to date. The ones with no pivot end up
 * after the eliminated ones. */
static void eliminate_panel(front *f, int32_t end) {
    for (int32_t untried = end; f->eliminated < untried;) {
        const int32_t k = f->eliminated, pivot = find_pivot(f), below = f->size - k - 1;
        if (pivot < 0) {
            swap_columns(f, k, --untried);
            continue;
        }
        swap_rows(f, k, pivot);
        double *restrict multipliers = front_at(f, k + 1, k);
        const double inverse = 1 / *front_at(f, k, k);
        for (int32_t i = 0; i < below; i++) multipliers[i] *= inverse;
        for (int32_t column = k + 1; column < end; column++)
            cblas_daxpy(below, -*front_at(f, k, column), multipliers, 1, front_at(f, k + 1, column),
                        1);
        f->eliminated++;
    }
}

/* Applies the pivots from `first` on to the columns from `from` up to `to`. */
static void update_columns(const front *f, int32_t first, int32_t from, int32_t to) {
    const int k = f->eliminated, n = f->size;
    if (k == first || from == to) return;
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, k - first, to - from,
                1, front_at(f, first, first), n, front_at(f, first, from), n);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n - k, to - from, k - first, -1,
                front_at(f, k, first), n, front_at(f, first, from), n, 1, front_at(f, k, from), n);
}

/* Tries each summed column that is left. */
static void eliminate_once(front *f) {
    for (int32_t untried = f->summed; f->eliminated < untried;) {
        const int32_t first = f->eliminated,
                      end = untried - first < PANEL ? untried : first + PANEL;
        eliminate_panel(f, end);
        update_columns(f, first, end, f->summed);
        for (int32_t failed = end; failed-- > f->eliminated;) swap_columns(f, failed, --untried);
    }
}

void front_lu(front *f) {
    const int n = f->size;
    /* Other pivots may give a column the pivot that it lacked. */
    eliminate_once(f);
    if (f->eliminated > 0) eliminate_once(f);
    const int k = f->eliminated;
    int info = 0; /* which stays so, since no pivot is zero */
    if (k == 0) return;
    update_columns(f, 0, f->summed, n);
    if (n > k) {
        cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasNoTrans, CblasUnit, n - k, k, -1,
                    f->values, n, front_at(f, k, 0), n);
        cblas_dtrsm(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, k, n - k, -1,
                    f->values, n, front_at(f, 0, k), n);
    }
    LAPACK_dtrtri("L", "U", &k, f->values, &n, &info);
    LAPACK_dtrtri("U", "N", &k, f->values, &n, &info);
}
