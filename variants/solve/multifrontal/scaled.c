/* Ruiz's equilibration: each round divides every row and column by the root of its largest entry.
 */
#include "variants/solve/multifrontal/scaled.h"

#include <math.h>
#include <string.h>

/* Each round halves the exponents that are left, and a double's have 11 bits. */
enum { MOST_ROUNDS = 12 };

/* Turns each largest entry into its factor for this round. False if they are all 1. */
static bool to_factors(double *largest, double *scales, int32_t n) {
    bool has_changed = false;
    for (int32_t i = 0; i < n; i++) {
        const int exponent = largest[i] > 0 && isfinite(largest[i]) ? -ilogb(largest[i]) / 2 : 0;
        largest[i] = exponent ? ldexp(1, exponent) : 1;
        scales[i] *= largest[i];
        has_changed |= exponent != 0;
    }
    return has_changed;
}

static bool scale_once(const scaled_matrix *m, double *of_row, double *of_column) {
    memset(of_column, 0, (size_t)m->n * sizeof *of_column);
    for (int32_t row = 0; row < m->n; row++) {
        of_row[row] = 0;
        for (int32_t i = m->starts[row]; i < m->starts[row + 1]; i++) {
            const double size = fabs(m->values[i]);
            if (size > of_row[row]) of_row[row] = size;
            if (size > of_column[m->columns[i]]) of_column[m->columns[i]] = size;
        }
    }
    const bool rows_change = to_factors(of_row, m->row_scales, m->n),
               columns_change = to_factors(of_column, m->column_scales, m->n);
    for (int32_t row = 0; row < m->n && (rows_change || columns_change); row++)
        for (int32_t i = m->starts[row]; i < m->starts[row + 1]; i++)
            m->values[i] = m->values[i] * of_row[row] * of_column[m->columns[i]];
    return rows_change || columns_change;
}

gt_status scaled_make(const gt_operand *a, blocks *memory, scaled_matrix *out, gt_error *error) {
    const int32_t n = (int32_t)a->shape[0];
    *out = (scaled_matrix){.n = n,
                           .starts = a->data[GT_ROW_STARTS],
                           .columns = a->data[GT_COLUMNS],
                           .values = TAKE(memory, a->nonzeros, double),
                           .row_scales = TAKE(memory, n, double),
                           .column_scales = TAKE(memory, n, double)};
    double *of_row = TAKE(memory, n, double), *of_column = TAKE(memory, n, double);
    GT_TRY(blocks_status(memory, error));
    for (int64_t i = 0; i < a->nonzeros; i++)
        out->values[i] = gt_real_at(a->data[GT_VALUES], a->dtype == GT_F32, i);
    for (int32_t i = 0; i < n; i++) out->row_scales[i] = out->column_scales[i] = 1;
    for (int round = 0; round < MOST_ROUNDS && scale_once(out, of_row, of_column);) round++;
    return GT_OK;
}
