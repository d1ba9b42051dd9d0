/* Shortest augmenting paths, as in Duff and Koster's MC64. An entry costs the logarithm of how much
 * smaller it is than its row's largest. Prices on the rows and columns keep every cost, less its
 * two prices, at zero or more, so that Dijkstra's search applies. */
#include "variants/solve/multifrontal/assignment.h"

#include <math.h>

typedef struct reached {
    double distance;
    int32_t column;
} reached;

typedef struct search {
    const scaled_matrix *a;
    double *costs, *row_prices, *column_prices, *distances;
    int32_t *column_of_row, *row_of_column; /* -1 for none */
    int32_t *from_row;                      /* by which each column was reached */
    int32_t *seen_by, *settled_by;          /* one more than the root of that search */
    int32_t *settled;
    reached *heap; /* a column may be in it several times */
    size_t heap_count;
} search;

static void push(search *s, reached item) {
    size_t at = s->heap_count++;
    for (; at > 0 && s->heap[(at - 1) / 2].distance > item.distance; at = (at - 1) / 2)
        s->heap[at] = s->heap[(at - 1) / 2];
    s->heap[at] = item;
}

static reached pop(search *s) {
    const reached nearest = s->heap[0], last = s->heap[--s->heap_count];
    size_t at = 0;
    for (size_t child = 1; child < s->heap_count; at = child, child = 2 * child + 1) {
        child += child + 1 < s->heap_count && s->heap[child + 1].distance < s->heap[child].distance;
        if (last.distance <= s->heap[child].distance) break;
        s->heap[at] = s->heap[child];
    }
    s->heap[at] = last;
    return nearest;
}

/* `best` is the nearest free column so far. Nothing further than that can matter. */
static void reach_from(search *s, int32_t row, double distance, int32_t mark, reached *best) {
    for (int32_t i = s->a->starts[row]; i < s->a->starts[row + 1]; i++) {
        const int32_t column = s->a->columns[i];
        const double slack = s->costs[i] - s->row_prices[row] - s->column_prices[column];
        const reached next = {distance + fmax(slack, 0), column};
        if (!(next.distance < best->distance) ||
            (s->seen_by[column] == mark && next.distance >= s->distances[column]))
            continue;
        s->seen_by[column] = mark;
        s->distances[column] = next.distance;
        s->from_row[column] = row;
        if (s->row_of_column[column] < 0)
            *best = next;
        else
            push(s, next);
    }
}

static bool augment(search *s, int32_t root) {
    const int32_t mark = root + 1;
    int32_t settled_count = 0;
    reached best = {INFINITY, -1};
    s->heap_count = 0;
    reach_from(s, root, 0, mark, &best);
    while (s->heap_count && s->heap->distance < best.distance) {
        const reached next = pop(s);
        if (s->settled_by[next.column] == mark) continue;
        s->settled_by[next.column] = mark;
        s->settled[settled_count++] = next.column;
        reach_from(s, s->row_of_column[next.column], next.distance, mark, &best);
    }
    if (best.column < 0) return false;
    s->row_prices[root] += best.distance;
    for (const int32_t *column = s->settled; column < s->settled + settled_count; column++) {
        s->column_prices[*column] -= best.distance - s->distances[*column];
        s->row_prices[s->row_of_column[*column]] += best.distance - s->distances[*column];
    }
    for (int32_t column = best.column; column >= 0;) {
        const int32_t row = s->from_row[column], given_up = s->column_of_row[row];
        s->column_of_row[row] = column;
        s->row_of_column[column] = row;
        column = given_up;
    }
    return true;
}

/* A row whose largest entry is on the diagonal starts with that. */
static void start(search *s) {
    const scaled_matrix *a = s->a;
    for (int32_t row = 0; row < a->n; row++) s->column_of_row[row] = s->row_of_column[row] = -1;
    for (int32_t row = 0; row < a->n; row++) {
        double largest = 0;
        for (int32_t i = a->starts[row]; i < a->starts[row + 1]; i++)
            largest = fmax(largest, fabs(a->values[i]));
        for (int32_t i = a->starts[row]; i < a->starts[row + 1]; i++) {
            s->costs[i] = a->values[i] == 0 ? INFINITY : log(largest) - log(fabs(a->values[i]));
            if (a->columns[i] == row && s->costs[i] == 0)
                s->column_of_row[row] = s->row_of_column[row] = row;
        }
    }
}

static gt_status assign(search *s, blocks *memory, gt_error *error) {
    const int32_t n = s->a->n, nonzeros = s->a->starts[n];
    s->costs = TAKE(memory, nonzeros, double);
    s->heap = TAKE(memory, nonzeros, reached);
    s->row_prices = TAKE(memory, n, double);
    s->column_prices = TAKE(memory, n, double);
    s->distances = TAKE(memory, n, double);
    int32_t **integers[] = {&s->row_of_column, &s->from_row, &s->seen_by, &s->settled_by,
                            &s->settled};
    for (size_t i = 0; i < sizeof integers / sizeof *integers; i++)
        *integers[i] = TAKE(memory, n, int32_t);
    GT_TRY(blocks_status(memory, error));
    start(s);
    for (int32_t row = 0; row < n; row++)
        if (s->column_of_row[row] < 0 && !augment(s, row))
            return GT_FAIL(error, GT_FAILED,
                           "the matrix is singular: its pattern leaves row %d no column of its own",
                           row + 1);
    return GT_OK;
}

gt_status assign_columns(const scaled_matrix *a, int32_t *column_of_row, gt_error *error) {
    blocks memory = {0};
    search s = {.a = a};
    s.column_of_row = column_of_row;
    const gt_status status = assign(&s, &memory, error);
    blocks_clear(&memory);
    return status;
}
