#include "variants/solve/engine/outer_cpu.h"

/* Sums are split into this many shares, which are added in a fixed order, so that they do not
 * change with the number of threads. */
enum { SHARES = 64 };

static double_word row_of_residual(const hosted *h, int64_t row, double b) {
    const gt_operand *a = &h->m.a;
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    const bool single = a->dtype == GT_F32;
    double_word sum = {b, 0};
    for (int32_t i = starts[row]; i < starts[row + 1]; i++)
        sum = double_word_subtract_product(
            sum, gt_real_at(a->data[GT_VALUES], single, i),
            (double_word){gt_real_at(h->vectors[VEC_X], single, columns[i]),
                          gt_real_at(h->vectors[VEC_LOW], h->backend.single, columns[i])});
    return sum;
}

/* b and x have the matrix's type, and the other vectors the backend's. */
static void visit_row(const hosted *h, int64_t row, double *sums) {
    const solver_state *s = &h->state;
    const bool single = h->m.a.dtype == GT_F32, is_narrow = h->backend.single;
    void *x = h->vectors[VEC_X], *low = h->vectors[VEC_LOW], *r = h->vectors[VEC_R];
    const double b = gt_real_at(h->vectors[VEC_B], single, row), size = h->m.row_sizes[row];
    if (s->phase == PHASE_SCALE) {
        gt_real_put(r, is_narrow, row, scale_row(s, b, size, sums));
        if (s->guess) gt_real_put(x, single, row, gt_real_at(s->guess, single, row));
    } else if (s->phase == PHASE_RESIDUAL) {
        gt_real_put(r, is_narrow, row, residual_row(s, row_of_residual(h, row, b), size, sums));
    } else {
        double_word next = {0, 0};
        if (s->phase == PHASE_START)
            add_to_norm(sums, b);
        else
            next = merge_row(s, gt_real_at(x, single, row), gt_real_at(low, is_narrow, row), single,
                             sums);
        gt_real_put(x, single, row, next.high);
        gt_real_put(low, is_narrow, row, next.low);
    }
}

void outer_phase_on_cpu(const hosted *h, double *sums) {
    const int64_t n = h->backend.n;
    double shares[SHARES][MOST_SUMS];
#pragma omp parallel for if (param_is(h->m.plan, "threads", "all"))
    for (int share = 0; share < SHARES; share++) {
        double own[MOST_SUMS] = {0};
        for (int64_t row = n * share / SHARES; row < n * (share + 1) / SHARES; row++)
            visit_row(h, row, own);
        for (int i = 0; i < MOST_SUMS; i++) shares[share][i] = own[i];
    }
    for (int share = 0; share < SHARES; share++)
        for (int i = 0; i < MOST_SUMS; i++) sums[i] += shares[share][i];
}
