#include "variants/expm/sparse/strip.h"

#include <gputune/operand.h>
#include <math.h>
#include <string.h>

/* Adds the next term to the sum, and gives the squared norms of both. */
static void add_term(kernel_csr a, double shift, double factor, const strip *term, strip *next,
                     strip *sum, double squares[2]) {
    strip of_term = {0}, of_sum = {0};
    for (int32_t row = 0; row < a.rows; row++) {
        strip value;
        for (int c = 0; c < STRIP_WIDTH; c++) value[c] = -shift * term[row][c];
        for (int32_t i = a.row_starts[row]; i < a.row_starts[row + 1]; i++) {
            const double entry = gt_real_at(a.values, a.type == KERNEL_F32, i);
#pragma omp simd
            for (int c = 0; c < STRIP_WIDTH; c++) value[c] += entry * term[a.columns[i]][c];
        }
#pragma omp simd
        for (int c = 0; c < STRIP_WIDTH; c++) {
            const double added = next[row][c] = factor * value[c], total = sum[row][c] += added;
            of_term[c] += added * added;
            of_sum[c] += total * total;
        }
    }
    squares[0] = squares[1] = 0;
    for (int c = 0; c < STRIP_WIDTH; c++) squares[0] += of_term[c], squares[1] += of_sum[c];
}

int strip_take_steps(kernel_csr a, const taylor_schedule *schedule, strip *sum) {
    strip *terms[] = {sum + a.rows, sum + 2 * (int64_t)a.rows};
    const double growth = exp(schedule->shift / schedule->steps);
    int products = 0;
    for (int step = 0; step < schedule->steps; step++) {
        memcpy(terms[0], sum, (size_t)a.rows * sizeof *sum);
        double last = INFINITY, squares[2];
        for (int k = 1; k <= schedule->degree; k++) {
            add_term(a, schedule->shift, 1.0 / schedule->steps / k,
                     (const strip *)terms[(k + 1) % 2], terms[k % 2], sum, squares);
            products++;
            /* Squares that are out of range say nothing, and then every term is taken. */
            if (squares[1] > 1e-250 && isfinite(squares[1]) &&
                last + sqrt(squares[0]) <= schedule->negligible * sqrt(squares[1]))
                break;
            last = sqrt(squares[0]);
        }
        for (int32_t row = 0; row < a.rows && growth != 1; row++)
            for (int c = 0; c < STRIP_WIDTH; c++) sum[row][c] *= growth;
    }
    return products;
}
