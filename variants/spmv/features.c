#include "variants/spmv/features.h"

#include <gputune/random.h>

#include "variants/common/csr.h"
#include "variants/spmv/spmv.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLED_ROWS = 1024, NEAR_COLUMNS = 256 };

/* Neighbouring threads read the j-th entries of neighbouring rows. Where those columns are near
 * each other, so are the reads of x, and narrow indices fit. */
static double scattered_share(const pattern *of) {
    int compared = 0, far = 0;
    for (uint64_t sample = 0; sample < SAMPLED_ROWS && sample + 1 < (uint64_t)of->rows; sample++) {
        const int64_t row = (int64_t)(gt_random_bits(0, sample) % (uint64_t)(of->rows - 1));
        int32_t own[LEADING_ENTRIES], next[LEADING_ENTRIES];
        const int own_count = of->leading(of->context, row, own),
                  next_count = of->leading(of->context, row + 1, next);
        for (int j = 0; j < own_count && j < next_count; j++, compared++)
            far += abs(own[j] - next[j]) > NEAR_COLUMNS;
    }
    return compared ? (double)far / compared : 0;
}

pattern_summary summarise_pattern(const pattern *of) {
    int64_t nonzeros = 0, longest = 0;
#pragma omp parallel for reduction(+ : nonzeros) reduction(max : longest) if (of->rows > 1 << 18)
    for (int64_t row = 0; row < of->rows; row++) {
        const int32_t length = of->length(of->context, row);
        nonzeros += length;
        if (length > longest) longest = length;
    }
    return (pattern_summary){of->rows, nonzeros, longest, scattered_share(of)};
}

static int32_t stored_length(const void *a, int64_t row) {
    const int32_t *starts = ((const gt_operand *)a)->data[GT_ROW_STARTS];
    return starts[row + 1] - starts[row];
}

static int stored_leading(const void *context, int64_t row, int32_t *out) {
    const gt_operand *a = context;
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    int count = 0;
    for (; count < LEADING_ENTRIES && count < stored_length(a, row); count++)
        out[count] = columns[starts[row] + count];
    return count;
}

pattern_summary summarise_csr(const gt_operand *a) {
    return summarise_pattern(&(pattern){a->shape[0], stored_length, stored_leading, a});
}

void note_sizes(const gt_operand *operands, gt_metrics *features) {
    csr_note_size(operands[SPMV_A].shape[0], operands[SPMV_A].nonzeros, features);
    gt_metrics_set(features, "vector_count", vectors_in(&operands[SPMV_X]));
}

/* A lookup compares features by their ratios, so each of these starts from 1. */
void note_pattern(pattern_summary summary, gt_metrics *features) {
    const double mean = (double)summary.nonzeros / (double)summary.rows;
    gt_metrics_set(features, "skew", mean > 0 ? (double)summary.longest / mean : 1);
    gt_metrics_set(features, "scatter", round(1 + 3 * summary.scattered));
}
