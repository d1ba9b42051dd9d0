#include "variants/fit/prices.h"

#include <math.h>
#include <stdlib.h>

static int by_value(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Of evenly spaced values, if there are many. */
static double median_of(const double *values, int64_t count) {
    enum { MOST = 1001 };
    double sample[MOST];
    const int64_t size = count < MOST ? count : MOST;
    for (int64_t i = 0; i < size; i++) sample[i] = values[i * count / size];
    qsort(sample, (size_t)size, sizeof *sample, by_value);
    return (sample[(size - 1) / 2] + sample[size / 2]) / 2;
}

/* This is the runs test. Of n returns, about n/2 cross the median; of n prices, about the square
 * root of n. Outliers and splits change neither, and a price may be zero or less now and then. */
bool looks_like_prices(const double *values, int64_t count) {
    int64_t positive = 0, off_median = 0, crossings = 0;
    for (int64_t i = 0; i < count; i++) positive += values[i] > 0;
    if (count == 0 || 100 * positive < 98 * count) return false;
    const double median = median_of(values, count);
    bool was_above = false;
    for (int64_t i = 0; i < count; i++) {
        if (values[i] == median) continue;
        crossings += off_median++ > 0 && (values[i] > median) != was_above;
        was_above = values[i] > median;
    }
    return 2 * off_median > count &&
           (double)crossings < (double)off_median / 8 + sqrt((double)off_median);
}
