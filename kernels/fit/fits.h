/* All the fits of a table: one for each column in each window, numbered with the column fastest. */
#pragma once

#include "kernels/fit/search.h"

typedef struct fits {
    const double *series; /* column by column */
    double *market;       /* the mean of the columns in each row; NULL where none is taken out */
    int rows, columns, length, step;
    int64_t count;
    optimiser method;
    double *numbers;
    int32_t *integers;
} fits;

KERNEL_INLINE double market_in_row(const fits *f, int64_t row) {
    double sum = 0;
    for (int64_t column = 0; column < f->columns; column++)
        sum += f->series[column * f->rows + row];
    return sum / f->columns;
}

TEAM_FUNCTION window window_of_fit(Team team, const fits *f, int64_t fit) {
    const int64_t first = fit / f->columns * f->step;
    return window_open(team, f->series + fit % f->columns * f->rows + first,
                       f->market ? f->market + first : NULL, f->length);
}
