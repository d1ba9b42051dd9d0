/* Duff's depth-first search for augmenting paths, which looks ahead for a free column. */
#include "variants/solve/direct/matching.h"

int32_t unmatched_row(const gt_operand *a, int32_t *work) {
    const int64_t n = a->shape[0];
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    int32_t *owner = work, *seen_by = owner + n, *path = seen_by + n, *next = path + n,
            *unlooked = next + n;
    for (int32_t i = 0; i < n; i++) owner[i] = seen_by[i] = -1, unlooked[i] = starts[i];
    for (int32_t root = 0; root < n; root++) {
        int32_t depth = 0, row = path[0] = root;
        for (next[root] = starts[root];; row = path[depth]) {
            while (unlooked[row] < starts[row + 1] && owner[columns[unlooked[row]]] >= 0)
                unlooked[row]++;
            if (unlooked[row] < starts[row + 1]) break;
            while (next[row] < starts[row + 1] && seen_by[columns[next[row]]] == root) next[row]++;
            if (next[row] == starts[row + 1]) {
                if (depth-- == 0) return root;
                continue;
            }
            seen_by[columns[next[row]]] = root;
            path[++depth] = owner[columns[next[row]]];
            next[path[depth]] = starts[path[depth]];
        }
        /* The last row takes the free column, and each before it the one that it was trying. */
        owner[columns[unlooked[row]]] = row;
        while (depth-- > 0) owner[columns[next[path[depth]]]] = path[depth];
    }
    return -1;
}
