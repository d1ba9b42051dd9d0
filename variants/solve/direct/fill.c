#include "variants/solve/direct/fill.h"

#include <string.h>

int32_t cross_section(const gt_operand *a, int32_t *work) {
    const int32_t n = (int32_t)a->shape[0], *starts = a->data[GT_ROW_STARTS],
                  *columns = a->data[GT_COLUMNS];
    int32_t *queue = work, *is_seen = work + n, head = 0, tail = 0, widest = 0;
    memset(is_seen, 0, (size_t)n * sizeof *is_seen);
    for (int32_t root = 0; root < n; root++) {
        if (!is_seen[root]) is_seen[queue[tail++] = root] = 1;
        while (head < tail) {
            const int32_t level_end = tail;
            if (level_end - head > widest) widest = level_end - head;
            for (; head < level_end; head++)
                for (int32_t i = starts[queue[head]]; i < starts[queue[head] + 1]; i++)
                    if (!is_seen[columns[i]]) is_seen[queue[tail++] = columns[i]] = 1;
        }
    }
    return widest;
}
