/* A loop over the rows on the CPU, with sums in double precision. It wins when the data is on the
 * host, and the matrix is small or used once. */
#include "variants/spmv/spmv.h"

#include <omp.h>

enum { VECTORS_AT_ONCE = 8 };

/* The first row of a thread's share, counting a row as one more entry. */
static int64_t first_row_of(const gt_operand *a, int thread, int threads) {
    const int32_t *starts = a->data[GT_ROW_STARTS];
    const int64_t cut = (a->shape[0] + a->nonzeros) * thread / threads;
    int64_t row = 0;
    for (int64_t end = a->shape[0]; row < end;) {
        const int64_t middle = (row + end) / 2;
        if (starts[middle] + middle < cut)
            row = middle + 1;
        else
            end = middle;
    }
    return row;
}

/* Inlined, so that the compiler makes a loop for each precision, and for a single vector. */
static inline __attribute__((always_inline)) void
multiply_rows(const gt_operand *operands, bool single, int64_t count, int64_t first, int64_t end) {
    const gt_operand *a = &operands[SPMV_A];
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    const void *values = a->data[GT_VALUES], *x = operands[SPMV_X].data[GT_VALUES];
    void *y = operands[SPMV_Y].data[GT_VALUES];
    for (int64_t row = first; row < end; row++) {
        for (int64_t done = 0; done < count; done += VECTORS_AT_ONCE) {
            const int64_t width = count - done < VECTORS_AT_ONCE ? count - done : VECTORS_AT_ONCE;
            double sums[VECTORS_AT_ONCE] = {0};
            for (int32_t i = starts[row]; i < starts[row + 1]; i++)
                for (int64_t k = 0; k < width; k++)
                    sums[k] += gt_real_at(values, single, i) *
                               gt_real_at(x, single, columns[i] * count + done + k);
            for (int64_t k = 0; k < width; k++)
                gt_real_put(y, single, row * count + done + k, sums[k]);
        }
    }
}

static void multiply_share(const gt_operand *operands, int thread, int threads) {
    const gt_operand *a = &operands[SPMV_A];
    const int64_t first = first_row_of(a, thread, threads),
                  end = first_row_of(a, thread + 1, threads), count = vectors_in(&operands[SPMV_X]);
    if (count == 1 && a->dtype == GT_F32)
        multiply_rows(operands, true, 1, first, end);
    else if (count == 1)
        multiply_rows(operands, false, 1, first, end);
    else
        multiply_rows(operands, a->dtype == GT_F32, count, first, end);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)error;
#pragma omp parallel if (param_is(plan, "threads", "all"))
    multiply_share(operands, omp_get_thread_num(), omp_get_num_threads());
    return GT_OK;
}

const gt_variant spmv_openmp = {
    BUILT_IN_VARIANT,
    .name = "openmp",
    .description = "a loop over the rows on the CPU, with equal entries for each thread",
    .kind = GT_CPU,
    .flags = GT_BLOCKS_HOST,
    .params = PARAMS({"threads", "how many of the CPU's", NAMES("all", "1")}),
    .run = run,
};
