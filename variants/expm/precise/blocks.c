#include "variants/expm/precise/blocks.h"

#include "variants/expm/precise/squaring.h"

#include <math.h>
#include <string.h>

/* A block costs at least as much as the arithmetic of one with OVERHEAD_ROWS more rows. */
enum { LARGEST_BLOCK = 64, OVERHEAD_ROWS = 7, BLOCK_ENTRIES = LARGEST_BLOCK * LARGEST_BLOCK };

size_t blocks_workspace_bytes(void) {
    return BLOCK_ENTRIES * sizeof(double) + squaring_workspace_bytes(LARGEST_BLOCK);
}

/* The rows of the least block that starts at row `first`, or 0 if it would be too large. */
static int64_t block_size(const gt_operand *a, int64_t first) {
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    int64_t end = first + 1;
    for (int64_t row = first; row < a->shape[0] && row < end + LARGEST_BLOCK; row++) {
        if (starts[row] == starts[row + 1]) continue;
        if (row >= end && columns[starts[row]] >= end) continue;
        if (columns[starts[row]] < first) return 0;
        const int64_t last =
            columns[starts[row + 1] - 1] > row ? columns[starts[row + 1] - 1] : row;
        if (last >= end) end = last + 1, row = first - 1; /* rows that were passed may now belong */
        if (end - first > LARGEST_BLOCK) return 0;
    }
    return end - first;
}

double blocks_work(const precise_job *job, long double norm) {
    double work = 0;
    for (int64_t first = 0, size = 0; first < job->a->shape[0]; first += size) {
        size = block_size(job->a, first);
        if (size == 0) return INFINITY;
        work += squaring_work(size + OVERHEAD_ROWS, norm);
    }
    return work;
}

/* Gives the block's largest sum of magnitudes in a row. */
static long double load(const gt_operand *a, int64_t first, int64_t size, double *out) {
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    long double norm = 0;
    memset(out, 0, (size_t)(size * size) * sizeof *out);
    for (int64_t row = 0; row < size; row++) {
        long double sum = 0;
        for (int32_t i = starts[first + row]; i < starts[first + row + 1]; i++)
            sum += fabs(out[row * size + columns[i] - first] =
                            gt_real_at(a->data[GT_VALUES], a->dtype == GT_F32, i));
        norm = fmaxl(norm, sum);
    }
    return norm;
}

void blocks_compute(const precise_job *job, long double *x, precise_outcome *out) {
    double *entries = job->workspace;
    *out = (precise_outcome){0};
    for (int64_t first = 0, size = 0; first < job->a->shape[0]; first += size) {
        size = block_size(job->a, first);
        const gt_operand block = gt_dense(GT_F64, GT_HOST, 2, (int64_t[]){size, size}, entries);
        const precise_job own = {&block, job->columns, job->tolerance, job->is_reference,
                                 entries + BLOCK_ENTRIES};
        precise_outcome found = {.error = INFINITY};
        /* With no limit on its work, it cannot give up. */
        (void)squaring_compute(&own, load(job->a, first, size, entries), INFINITY,
                               x + first * job->columns, &found);
        out->error = hypotl(out->error, found.error);
        if (found.products > out->products)
            out->products = found.products, out->time_steps = found.time_steps;
    }
}
