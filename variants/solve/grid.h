/* Finite-difference matrices on a square or cubic grid with Dirichlet edges. */
#pragma once

#include <gputune/case.h>

typedef struct grid {
    int dimensions;
    int64_t width;
    double flow[3]; /* the cell Peclet number along each dimension; zero for Poisson */
    bool jumps;     /* the coefficient is a chequerboard of 1 and 10,000, eight blocks a side */
} grid;

grid grid_of(const gt_case *spec);

/* Exact wherever they fit in 32 bits. */
double grid_rows(const grid *g);
double grid_nonzeros(const grid *g);

/* As csr_diagonal_decades would find. */
double grid_diagonal_decades(const grid *g);

void grid_fill(const grid *g, const gt_operand *matrix);
