#include "variants/solve/grid.h"

grid grid_of(const gt_case *spec) {
    grid g = {.dimensions = gt_case_is(spec, "matrix", "poisson3d") ? 3 : 2,
              .side = gt_case_int(spec, "n")};
    if (gt_case_is(spec, "matrix", "convection2d")) {
        /* The velocity (20, 10) over the unit square, so that every n discretises the same problem.
         */
        g.flow[0] = 20 / (double)(g.side + 1);
        g.flow[1] = 10 / (double)(g.side + 1);
    }
    return g;
}

int64_t grid_rows(const grid *g) { return g->side * g->side * (g->dimensions == 3 ? g->side : 1); }

int64_t grid_nonzeros(const grid *g) {
    const int64_t rows = grid_rows(g);
    return rows + (rows - rows / g->side) * 2 * g->dimensions;
}

static void append(const gt_operand *matrix, int32_t *count, int64_t column, double value) {
    ((int32_t *)matrix->data[GT_COLUMNS])[*count] = (int32_t)column;
    gt_real_put(matrix->data[GT_VALUES], gt_dtype_is_single(matrix->dtype), (*count)++, value);
}

/* Second differences for diffusion, and upwind differences for the flow. */
void grid_fill(const grid *g, const gt_operand *matrix) {
    const int64_t step[3] = {1, g->side, g->side * g->side}, rows = grid_rows(g);
    const int last = g->dimensions == 3 ? 2 : 1;
    int32_t *starts = matrix->data[GT_ROW_STARTS], count = 0;
    for (int64_t row = 0; row < rows; row++) {
        starts[row] = count;
        for (int d = last; d >= 0; d--)
            if (row / step[d] % g->side > 0) append(matrix, &count, row - step[d], -1 - g->flow[d]);
        append(matrix, &count, row, 2 * g->dimensions + g->flow[0] + g->flow[1]);
        for (int d = 0; d <= last; d++)
            if (row / step[d] % g->side < g->side - 1) append(matrix, &count, row + step[d], -1);
    }
    starts[rows] = count;
}
