/* One pass over a square CSR matrix that finds what a solver must know before it starts. The rules
 * for an entry and for a row are written once, for the host and the device. */
#pragma once

#include "kernels/sparse/rows.h"

#include <float.h>
#include <math.h>

/* Mirror entries that differ by at most this many round-offs count as equal: assembly leaves such
 * noise. */
#define SYMMETRY_ROUNDOFFS 16

/* Each fact is the largest of some number over all rows, and starts at zero.
 *
 * Two of them bound the norm of A's inverse by diagonal dominance. Let C have the magnitudes of A's
 * diagonal, and off it minus the mean magnitude of each entry and its mirror. If v and C v are both
 * positive, the norm is at most the largest v / (C v), by Collatz and Wielandt. A constant v serves
 * where the diagonal dominates strictly. A parabola in the row's number serves for diffusion on a
 * regular grid, where the diagonal only just balances its row. */
typedef enum csr_fact {
    FACT_ASYMMETRY,     /* the number of rows from the first that differs from its column, on */
    FACT_ZERO_DIAGONAL, /* the same, for a diagonal entry that cannot be divided by */
    FACT_EMPTY_ROW,     /* 1 if a row has no nonzero */
    FACT_BANDWIDTH,     /* how far a nonzero lies from the diagonal */
    FACT_ROW_SIZE,      /* a row's sum of magnitudes */
    FACT_IMBALANCE,     /* a row's sum, over its size */
    FACT_CONSTANT_BOUND,
    FACT_PARABOLA_BOUND,
    CSR_FACTS
} csr_fact;

typedef struct csr_facts {
    double of[CSR_FACTS];
} csr_facts;

typedef struct row_totals {
    double sum, size, diagonal;
    double coupling, curved_coupling; /* -C v off the diagonal, for each v */
} row_totals;

KERNEL_INLINE void facts_raise(csr_facts *facts, csr_fact fact, double value) {
    if (value > facts->of[fact]) facts->of[fact] = value;
}

/* From 1 at both ends to 2, so that it also suits a grid whose edges are held only weakly. */
KERNEL_INLINE double parabola_at(int32_t row, int32_t rows) {
    const double place = (2.0 * row + 1 - rows) * (1.0 / rows);
    return 2 - place * place;
}

KERNEL_INLINE void facts_add_entry(const kernel_csr *a, int32_t row, int32_t column, double value,
                                   double mirror, row_totals *totals, csr_facts *facts) {
    totals->sum += value;
    totals->size += fabs(value);
    if (column == row) totals->diagonal = value;
    if (column == row || value == 0) return;
    if (!(fabs(value - mirror) <= SYMMETRY_ROUNDOFFS * roundoff_of(a->type) * fabs(value)))
        facts_raise(facts, FACT_ASYMMETRY, a->rows - row);
    facts_raise(facts, FACT_BANDWIDTH, fabs((double)(column - row)));
    /* The other row may not store the mirror, and would then miss its share of this entry. */
    const double coupling = mirror == 0 ? INFINITY : fabs(value) / 2 + fabs(mirror) / 2;
    totals->coupling += coupling;
    totals->curved_coupling += coupling * parabola_at(column, a->rows);
}

/* v / (C v), with room for the rounding of the row's sums. */
KERNEL_INLINE double dominance_bound(double v, double diagonal, double coupling, int32_t entries) {
    const double margin = fabs(diagonal) * v - coupling * (1 + (entries + 4.0) * DBL_EPSILON);
    return margin > 0 ? v / margin : INFINITY;
}

/* Returns what a scaled norm divides the row by. */
KERNEL_INLINE double facts_add_row(const kernel_csr *a, int32_t row, const row_totals *totals,
                                   csr_facts *facts) {
    const int32_t entries = a->row_starts[row + 1] - a->row_starts[row];
    const double size = fmin(totals->size, DBL_MAX),
                 largest = a->type == KERNEL_F32 ? FLT_MAX : DBL_MAX;
    if (!(fabs(1 / totals->diagonal) <= largest))
        facts_raise(facts, FACT_ZERO_DIAGONAL, a->rows - row);
    facts_raise(facts, FACT_EMPTY_ROW, size == 0);
    facts_raise(facts, FACT_ROW_SIZE, size);
    facts_raise(facts, FACT_IMBALANCE, fabs(totals->sum) / size);
    facts_raise(facts, FACT_CONSTANT_BOUND,
                dominance_bound(1, totals->diagonal, totals->coupling, entries));
    facts_raise(facts, FACT_PARABOLA_BOUND,
                dominance_bound(parabola_at(row, a->rows), totals->diagonal,
                                totals->curved_coupling, entries));
    return size == 0 ? INFINITY : size;
}

/* On the device; zero before a pass, and after it. */
typedef struct inspection_workspace {
    csr_facts facts;
    unsigned arrived;
} inspection_workspace;

/* `inverse_diagonal` may be NULL, and `out` may be pinned memory. */
KERNEL_API cudaError_t csr_inspect_launch(sparse_rows a, void *inverse_diagonal, double *row_sizes,
                                          inspection_workspace *workspace, csr_facts *out,
                                          cudaStream_t stream);
