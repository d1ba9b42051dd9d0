#include "variants/solve/grid.h"

#include <math.h>

enum { BLOCKS_ACROSS = 8, JUMP = 10000 };

grid grid_of(const gt_case *spec) {
    const bool jumps_in_3d = gt_case_is(spec, "matrix", "jumps3d");
    grid g = {.dimensions = jumps_in_3d || gt_case_is(spec, "matrix", "poisson3d") ? 3 : 2,
              .width = gt_case_int(spec, "n"),
              .jumps = jumps_in_3d || gt_case_is(spec, "matrix", "jumps2d")};
    if (gt_case_is(spec, "matrix", "convection2d")) {
        /* The velocity (20, 10) over the unit square, so that every n discretises the same problem.
         */
        g.flow[0] = 20 / (double)(g.width + 1);
        g.flow[1] = 10 / (double)(g.width + 1);
    }
    return g;
}

double grid_rows(const grid *g) {
    return (double)g->width * (double)g->width * (g->dimensions == 3 ? (double)g->width : 1);
}

double grid_nonzeros(const grid *g) {
    const double rows = grid_rows(g);
    return rows + (rows - rows / (double)g->width) * 2 * g->dimensions;
}

static double coefficient_at(const grid *g, int64_t point) {
    int64_t blocks = 0;
    for (; g->jumps && point > 0; point /= g->width)
        blocks += point % g->width * BLOCKS_ACROSS / g->width;
    return blocks % 2 ? JUMP : 1;
}

/* Between two points the coefficient is the harmonic mean of theirs. An edge has the point's own.
 */
static double coupling(const grid *g, int64_t point, int64_t neighbour, bool is_inside) {
    const double own = coefficient_at(g, point),
                 other = is_inside ? coefficient_at(g, neighbour) : own;
    return 2 * own * other / (own + other);
}

/* One row: the point's place along each dimension, and its couplings with its two neighbours there.
 */
typedef struct stencil {
    int64_t place[3];
    double before[3], after[3], diagonal;
} stencil;

/* Second differences for diffusion, and upwind differences for the flow. */
static stencil stencil_at(const grid *g, int64_t row) {
    stencil s = {0};
    for (int64_t d = 0, step = 1; d < g->dimensions; d++, step *= g->width) {
        s.place[d] = row / step % g->width;
        s.before[d] = coupling(g, row, row - step, s.place[d] > 0) + g->flow[d];
        s.after[d] = coupling(g, row, row + step, s.place[d] < g->width - 1);
        s.diagonal += s.before[d] + s.after[d];
    }
    return s;
}

double grid_diagonal_decades(const grid *g) {
    if (!g->jumps) return 0;
    /* From three points a block on, each block has one whose neighbours are all in it. */
    if (g->width >= 3 * (int64_t)BLOCKS_ACROSS) return log10(JUMP);
    double least = INFINITY, most = 0;
    for (int64_t row = 0; row < (int64_t)grid_rows(g); row++) {
        const double diagonal = stencil_at(g, row).diagonal;
        least = fmin(least, diagonal), most = fmax(most, diagonal);
    }
    return log10(most / least);
}

static void append(const gt_operand *matrix, int32_t *count, int64_t column, double value) {
    ((int32_t *)matrix->data[GT_COLUMNS])[*count] = (int32_t)column;
    gt_real_put(matrix->data[GT_VALUES], gt_dtype_is_single(matrix->dtype), (*count)++, value);
}

void grid_fill(const grid *g, const gt_operand *matrix) {
    const int64_t step[3] = {1, g->width, g->width * g->width}, rows = matrix->shape[0];
    const int last = g->dimensions == 3 ? 2 : 1;
    int32_t *starts = matrix->data[GT_ROW_STARTS], count = 0;
    for (int64_t row = 0; row < rows; row++) {
        const stencil s = stencil_at(g, row);
        starts[row] = count;
        for (int d = last; d >= 0; d--)
            if (s.place[d] > 0) append(matrix, &count, row - step[d], -s.before[d]);
        append(matrix, &count, row, s.diagonal);
        for (int d = 0; d <= last; d++)
            if (s.place[d] < g->width - 1) append(matrix, &count, row + step[d], -s.after[d]);
    }
    starts[rows] = count;
}
