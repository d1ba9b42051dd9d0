/* The graph of a matrix, and an order of its unknowns in which the factors fill in little. */
#pragma once

#include "variants/solve/multifrontal/scaled.h"

/* Undirected, with no loop and no edge twice. A vertex is a column, and the row assigned to it. */
typedef struct graph {
    int32_t n;
    int32_t *starts, *neighbours;
} graph;

gt_status graph_make(const scaled_matrix *a, const int32_t *column_of_row, blocks *memory,
                     graph *out, gt_error *error);

/* Nested dissection is several times slower to find than minimum degree. It gives a shallower tree,
 * and on a large mesh less fill. */
typedef enum ordering { ORDER_BY_METIS, ORDER_BY_AMD } ordering;

/* order[i] is the vertex that is eliminated i-th. */
gt_status graph_order(const graph *g, ordering method, int32_t *order, blocks *memory,
                      gt_error *error);
