/* Finite-difference matrices on a square or cubic grid with Dirichlet edges. */
#ifndef VARIANTS_SOLVE_GRID_H
#define VARIANTS_SOLVE_GRID_H

#include <gputune/case.h>

typedef struct grid {
    int dimensions;
    int64_t side;
    double flow[3]; /* the cell Peclet number along each dimension; zero for Poisson */
} grid;

grid grid_of(const gt_case *spec);
int64_t grid_rows(const grid *g);
int64_t grid_nonzeros(const grid *g);
void grid_fill(const grid *g, const gt_operand *matrix);

#endif
