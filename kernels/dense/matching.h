/* Scales a matrix so that no entry reaches 2, and each row and each column has one of its own that
 * is at least 1 (Olschowka and Neumaier's scaling). Those entries are the ones with the largest
 * product, which is a choice that no earlier scaling can affect. Dividing each row and column by
 * its size would do for a full matrix, but leaves a banded or triangular one badly scaled.
 *
 * It is an assignment problem on the entries' exponents, solved by the Hungarian method. The scales
 * are its dual variables. It is written for a team, and for up to 256 rows. */
#pragma once

#include "kernels/dense/complex_pair.h"
#include "kernels/dense/team.h"

#include <stddef.h>

enum { ASSIGNMENT_ARRAYS = 6, ASSIGNMENT_KEYS = 3, UNMATCHED = -1, UNREACHED = (1 << 23) - 1 };

typedef struct matching {
    int n;
    int *row_powers, *column_powers; /* of two, for the scales */
    int *row_of;                     /* by column */
    /* By column, in a search from one row: the least cost of reaching it, the column before it on
     * that path, and whether the cost is final. */
    int *distances, *before, *is_settled;
    unsigned *keys; /* used in turn, so that one can be cleared while another is read */
} matching;

KERNEL_INLINE size_t matching_integers(int n) {
    return (size_t)ASSIGNMENT_ARRAYS * n + ASSIGNMENT_KEYS;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is written through the result */
KERNEL_INLINE matching matching_in(int *memory, int n) {
    const ptrdiff_t each = n;
    const matching m = {n,
                        memory,
                        memory + each,
                        memory + 2 * each,
                        memory + 3 * each,
                        memory + 4 * each,
                        memory + 5 * each,
                        (unsigned *)(memory + 6 * each)};
    return m;
}

/* Minus the exponent. An entry that is zero, or is no number, cannot be matched. */
KERNEL_INLINE int cost_of(complex_pair entry) {
    const double size = fmax(fabs(entry.re), fabs(entry.im));
    return size > 0 && isfinite(size) ? -ilogb(size) : 2 * UNREACHED;
}

/* Starts from the scales that take the largest entry of each row, and then of each column, to 1. */
KERNEL_INLINE void match_begin(const matching *m, const double *costs, int pitch) {
    TEAM_BARRIER();
    FOR_TEAM(i, m->n) {
        double least = UNREACHED;
        for (int j = 0; j < m->n; j++) least = fmin(least, costs[i * pitch + j]);
        m->row_powers[i] = least < UNREACHED ? (int)least : 0;
    }
    TEAM_BARRIER();
    FOR_TEAM(j, m->n) {
        double least = UNREACHED;
        for (int i = 0; i < m->n; i++) least = fmin(least, costs[i * pitch + j] - m->row_powers[i]);
        m->column_powers[j] = least < UNREACHED ? (int)least : 0;
        m->row_of[j] = UNMATCHED;
    }
}

/* Dijkstra's search from a row with no column. Returns the nearest free column, or UNMATCHED. */
KERNEL_INLINE int match_search(const matching *m, const double *costs, int pitch, int root) {
    TEAM_BARRIER();
    FOR_TEAM(j, m->n) m->distances[j] = UNREACHED, m->is_settled[j] = 0;
    FOR_TEAM(once, 1) m->keys[0] = 0;
    TEAM_BARRIER();
    for (int step = 0, row = root, column = UNMATCHED, distance = 0;; step++) {
        FOR_TEAM(once, 1) m->keys[(step + 1) % ASSIGNMENT_KEYS] = 0;
        FOR_TEAM(j, m->n) {
            if (j == column) m->is_settled[j] = 1;
            if (m->is_settled[j]) continue;
            const int through =
                distance + (int)costs[row * pitch + j] - m->row_powers[row] - m->column_powers[j];
            if (through < m->distances[j]) m->distances[j] = through, m->before[j] = column;
            /* The largest key is the nearest column, and among those a free one. */
            TEAM_RAISE(&m->keys[step % ASSIGNMENT_KEYS],
                       (unsigned)(UNREACHED - m->distances[j]) << 9 |
                           (m->row_of[j] == UNMATCHED ? 0x100U : 0) | (unsigned)j);
        }
        TEAM_BARRIER();
        const unsigned key = m->keys[step % ASSIGNMENT_KEYS];
        column = (int)(key & 0xFFU), distance = UNREACHED - (int)(key >> 9);
        if (distance == UNREACHED) return UNMATCHED;
        row = m->row_of[column];
        if (row == UNMATCHED) return column;
    }
}

/* `costs` holds cost_of each entry, with rows `pitch` apart. False if some row can have no column.
 */
KERNEL_INLINE bool match_all(const matching *m, const double *costs, int pitch) {
    match_begin(m, costs, pitch);
    for (int root = 0; root < m->n; root++) {
        const int end = match_search(m, costs, pitch, root);
        if (end == UNMATCHED) return false;
        /* New scales take every entry on the path to 1, and each row on it moves to the next
         * column. */
        FOR_TEAM(j, m->n) {
            if (!m->is_settled[j]) continue;
            m->column_powers[j] -= m->distances[end] - m->distances[j];
            m->row_powers[m->row_of[j]] += m->distances[end] - m->distances[j];
        }
        TEAM_BARRIER();
        FOR_TEAM(once, 1) {
            m->row_powers[root] += m->distances[end];
            for (int j = end; j != UNMATCHED; j = m->before[j])
                m->row_of[j] = m->before[j] == UNMATCHED ? root : m->row_of[m->before[j]];
        }
    }
    TEAM_BARRIER();
    return true;
}
