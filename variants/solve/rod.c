#include "variants/solve/rod.h"

#include <string.h>

static const double CONDUCTANCE = 100,
                    COOLING = 100.0 * 107 / 23; /* of the whole rod, and of its end */
static const double HELD[] = {150, -60}, AIR[] = {20, 35};

static double link_of(int64_t n) { return CONDUCTANCE * (double)(n - 1); }

/* The held node's coupling is on the right-hand side, which keeps the matrix symmetric. */
int64_t rod_nonzeros(int64_t n) { return n + 2 * (n - 2); }

void rod_fill_matrix(const gt_operand *a) {
    const int32_t n = (int32_t)a->shape[0];
    int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS], count = 0;
    for (int32_t row = 0; row < n; row++) {
        starts[row] = count;
        const double diagonal = row == 0 ? 1 : link_of(n) + (row == n - 1 ? COOLING : link_of(n));
        for (int32_t column = row - (row > 1); column <= row + (row > 0 && row < n - 1); column++) {
            columns[count] = column;
            gt_real_put(a->data[GT_VALUES], a->dtype == GT_F32, count++,
                        column == row ? diagonal : -link_of(n));
        }
    }
    starts[n] = count;
}

void rod_fill_right_side(const gt_operand *b, int round) {
    const int64_t n = b->shape[0];
    const double from_held = link_of(n) * HELD[round];
    memset(b->data[GT_VALUES], 0, gt_operand_bytes(b));
    gt_real_put(b->data[GT_VALUES], b->dtype == GT_F32, 0, HELD[round]);
    gt_real_put(b->data[GT_VALUES], b->dtype == GT_F32, 1, from_held);
    gt_real_put(b->data[GT_VALUES], b->dtype == GT_F32, n - 1,
                COOLING * AIR[round] + (n == 2 ? from_held : 0));
}
