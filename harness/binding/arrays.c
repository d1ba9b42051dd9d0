/* Small services for Python's arrays. */
#include "harness/binding/binding.h"

#include "harness/library/core/dtype.h"
#include "harness/worker/host.h"

double binding_tolerance(const char *dtype) { return dtype_tolerance(gt_dtype_named(dtype)); }

void binding_evict(const void *memory, size_t bytes) { host_evict(memory, bytes); }

int64_t binding_find_column(const double *values, int64_t columns, int64_t rows,
                            bool (*test)(const double *column, int64_t rows)) {
    for (int64_t column = 0; column < columns; column++, values += rows) {
        double zero = 0; /* which NaN and infinity turn into NaN */
#pragma omp simd reduction(+ : zero)
        for (int64_t row = 0; row < rows; row++) zero += 0 * values[row];
        if (zero != 0 || (test && test(values, rows))) return column;
    }
    return -1;
}
