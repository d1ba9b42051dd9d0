/* A careful inverse of a matrix of up to 256 rows: in FP64, after scaling its rows and columns to
 * like sizes. It is written for a team. */
#pragma once

#include "kernels/dense/matching.h"
#include "kernels/dense/singular.h"

#include <stddef.h>
#include <string.h>

/* The scaled matrix has the entries rows[i] * A[i][j] * columns[j]. Scales are powers of two. */
typedef struct equilibrated {
    kernel_type type;
    int n;
    const void *a;
    complex_pair *pivot_row, *pivot_column; /* which a solve uses as its spare vectors */
    double *rows, *columns;
    int *row_of, *column_of; /* of the pivot in each column, and in each row */
    unsigned *keys;          /* for each column, the best pivot seen */
    matching matched;
    double *work; /* the real parts, then any imaginary ones, with an odd pitch for shared memory */
} equilibrated;

KERNEL_INLINE int equilibrated_pitch(int n) { return n + 1 - n % 2; }

KERNEL_INLINE size_t equilibrated_bytes(kernel_type type, int n) {
    const size_t matrix = (size_t)(type_is_complex(type) ? 2 : 1) * n * equilibrated_pitch(n);
    return (6 * (size_t)n + matrix + matrix % 2) * sizeof(double) +
           (3 * (size_t)n + matching_integers(n) + 3) / 4 * 16;
}

/* `memory` holds equilibrated_bytes. */
KERNEL_INLINE equilibrated equilibrated_in(void *memory, kernel_type type, int n, const void *a) {
    complex_pair *vectors = (complex_pair *)memory;
    double *scales = (double *)(vectors + n + n);
    double *work = scales + n + n;
    int *places =
            (int *)(work + (ptrdiff_t)(type_is_complex(type) ? 2 : 1) * n * equilibrated_pitch(n)),
        *keys = places + n + n;
    const equilibrated m = {type,
                            n,
                            a,
                            vectors,
                            vectors + n,
                            scales,
                            scales + n,
                            places,
                            places + n,
                            (unsigned *)keys,
                            matching_in(keys + n, n),
                            work};
    return m;
}

KERNEL_INLINE complex_pair work_at(const equilibrated *m, int i, int j) {
    const int pitch = equilibrated_pitch(m->n);
    return complex_of(m->work[i * pitch + j],
                      type_is_complex(m->type) ? m->work[(m->n + i) * pitch + j] : 0);
}

KERNEL_INLINE void work_put(const equilibrated *m, int i, int j, complex_pair value) {
    const int pitch = equilibrated_pitch(m->n);
    m->work[i * pitch + j] = value.re;
    if (type_is_complex(m->type)) m->work[(m->n + i) * pitch + j] = value.im;
}

KERNEL_INLINE complex_pair scaled_entry(const equilibrated *m, int i, int j) {
    return complex_scaled(complex_scaled(element_at(m->type, m->a, i * m->n + j), m->rows[i]),
                          m->columns[j]);
}

/* Of the scaled matrix's inverse, once equilibrated_invert has succeeded. */
KERNEL_INLINE complex_pair scaled_inverse_entry(const equilibrated *m, int i, int j) {
    return work_at(m, m->row_of[i], m->column_of[j]);
}

/* Leaves the scaled matrix in `work`. False if the matrix is singular by its zeros alone. */
KERNEL_INLINE bool equilibrate(const equilibrated *m) {
    const int n = m->n, pitch = equilibrated_pitch(n);
    FOR_TEAM(at, n * n) m->work[at / n * pitch + at % n] = cost_of(element_at(m->type, m->a, at));
    if (!match_all(&m->matched, m->work, pitch)) return false;
    FOR_TEAM(i, n) {
        m->rows[i] = ldexp(1.0, m->matched.row_powers[i]);
        m->columns[i] = ldexp(1.0, m->matched.column_powers[i]);
    }
    TEAM_BARRIER();
    FOR_TEAM(at, n * n) work_put(m, at / n, at % n, scaled_entry(m, at / n, at % n));
    return true;
}

/* The leading bits of a magnitude, then its row, so that the largest key names the pivot. The
 * matched entry is the same at every scaling, so it is taken unless another is much larger. */
KERNEL_INLINE unsigned pivot_key(const equilibrated *m, int row, int column) {
    const double size =
        complex_size(work_at(m, row, column)) * (m->matched.row_of[column] == row ? 4 : 1);
    uint64_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    return ((unsigned)(bits >> 32) & ~0xFFU) | 0x100U | (unsigned)row;
}

/* One step of Gauss-Jordan elimination in place. Rows are not swapped: their order is recorded. */
KERNEL_INLINE void eliminate_column(const equilibrated *m, int row, int column,
                                    complex_pair pivot) {
    const int n = m->n;
    const double scale =
        ldexp(1.0, -ilogb(complex_size(pivot))); /* or the square could underflow */
    const complex_pair unit = complex_scaled(pivot, scale),
                       inverse = complex_scaled(complex_of(unit.re, -unit.im),
                                                scale / complex_square(unit));
    FOR_TEAM(j, n) {
        const complex_pair entry =
            j == column ? complex_of(1, 0) : complex_scaled(work_at(m, row, j), -1);
        m->pivot_row[j] = complex_add_product(complex_of(0, 0), entry, inverse);
        m->pivot_column[j] = work_at(m, j, column);
        if (j == 0) m->row_of[column] = row, m->column_of[row] = column;
    }
    TEAM_BARRIER();
    /* A thread keeps to one column, for every few rows. */
    FOR_TEAM(at, 4 * n) {
        const int j = at % n;
        const complex_pair multiple = m->pivot_row[j];
        for (int i = at / n; i < n; i += 4) {
            const complex_pair kept = j == column ? complex_of(0, 0) : work_at(m, i, j);
            work_put(m, i, j,
                     i == row ? multiple : complex_add_product(kept, m->pivot_column[i], multiple));
        }
    }
}

/* False at a pivot that is zero, or for a `definite` matrix, which needs no search, not positive.
 */
KERNEL_INLINE bool eliminate_all(const equilibrated *m, bool definite) {
    FOR_TEAM(i, m->n) m->column_of[i] = -1, m->keys[i] = 0;
    for (int column = 0; column < m->n; column++) {
        TEAM_BARRIER();
        FOR_TEAM(i, m->n)
            if (m->column_of[i] < 0 && (!definite || i == column))
                TEAM_RAISE(&m->keys[column], pivot_key(m, i, column));
        TEAM_BARRIER();
        const int row = (int)(m->keys[column] & 0xFFU);
        const complex_pair pivot = work_at(m, row, column);
        if (!((definite ? pivot.re : complex_size(pivot)) > 0 && isfinite(complex_size(pivot))))
            return false;
        eliminate_column(m, row, column, pivot);
    }
    TEAM_BARRIER();
    return true;
}

/* out = base + sign * M in, where M is the scaled matrix or its inverse. `base` may be NULL. */
KERNEL_INLINE void multiply_vector(const equilibrated *m, bool by_inverse, const complex_pair *base,
                                   double sign, const complex_pair *in, complex_pair *out) {
    TEAM_BARRIER();
    FOR_TEAM(i, m->n) {
        complex_pair sum = base ? base[i] : complex_of(0, 0);
        for (int j = 0; j < m->n; j++)
            sum = complex_add_product(
                sum, by_inverse ? scaled_inverse_entry(m, i, j) : scaled_entry(m, i, j),
                complex_scaled(in[j], sign));
        out[i] = sum;
    }
    TEAM_BARRIER();
}

/* Solves the scaled system in place, with a step of refinement. Returns whether that step was
 * small, as it is unless the elimination went wrong. */
KERNEL_INLINE bool equilibrated_solve(const equilibrated *m, complex_pair *b) {
    complex_pair *first = m->pivot_row, *residual = m->pivot_column;
    multiply_vector(m, true, NULL, 1, b, first);
    multiply_vector(m, false, b, -1, first, residual);
    multiply_vector(m, true, first, 1, residual, b);
    double step = 0, size = 0;
    for (int i = 0; i < m->n; i++) {
        step += complex_size(complex_of(b[i].re - first[i].re, b[i].im - first[i].im));
        size += complex_size(first[i]);
    }
    TEAM_BARRIER();
    return 8 * step <= size;
}

/* Returns false for a matrix that is singular by singular.h's measure. `spare` holds n numbers. */
KERNEL_INLINE bool equilibrated_invert(const equilibrated *m, bool definite, complex_pair *spare) {
    if (!equilibrate(m) || !eliminate_all(m, definite)) return false;
    FOR_TEAM(j, m->n) {
        sensitivity own = {0, 0};
        for (int i = 0; i < m->n; i++)
            sensitivity_add(&own, sqrt(complex_square(
                                      complex_add_product(complex_of(0, 0), scaled_entry(m, i, j),
                                                          scaled_inverse_entry(m, j, i)))));
        m->pivot_row[j] = complex_of(own.sum, own.squares);
        spare[j] =
            complex_of((double)((j + 1U) * 2654435761U) * 0x1p-31 - 1, 0); /* with no pattern */
    }
    TEAM_BARRIER();
    sensitivity total = {0, 0};
    for (int j = 0; j < m->n; j++)
        total.sum += m->pivot_row[j].re, total.squares += m->pivot_row[j].im;
    return equilibrated_solve(m, spare) && !member_is_singular(roundoff_of(m->type), 1, total);
}
