#include "tests/support/matrix.h"

static FILE *begin(const char *path, const char *format, int rows, int columns) {
    FILE *file = fopen(path, "we");
    REQUIRE(file, "cannot write %s", path);
    fprintf(file, "%%%%MatrixMarket matrix %s real general\n%d %d", format, rows, columns);
    return file;
}

static const char *end(FILE *file, const char *path) {
    fputc('\n', file);
    REQUIRE(fclose(file) == 0, "cannot write %s", path);
    return path;
}

const char *write_array_file(const char *path, int rows, int columns, const double *values) {
    FILE *file = begin(path, "array", rows, columns);
    for (int i = 0; i < rows * columns; i++)
        fprintf(file, "\n%.17g", values[i % rows * columns + i / rows]);
    return end(file, path);
}

const char *write_coordinate_file(const char *path, int n, const double *values) {
    FILE *file = begin(path, "coordinate", n, n);
    int count = 0;
    for (int i = 0; i < n * n; i++) count += values[i] != 0;
    fprintf(file, " %d", count);
    for (int i = 0; i < n * n; i++)
        if (values[i] != 0) fprintf(file, "\n%d %d %.17g", i / n + 1, i % n + 1, values[i]);
    return end(file, path);
}

const char *write_tridiagonal_file(const char *path, int n, double lower, double diagonal,
                                   double upper) {
    FILE *file = begin(path, "coordinate", n, n);
    fprintf(file, " %d", 3 * n - 2);
    for (int i = 1; i <= n; i++) {
        if (i > 1) fprintf(file, "\n%d %d %.17g", i, i - 1, lower);
        fprintf(file, "\n%d %d %.17g", i, i, diagonal);
        if (i < n) fprintf(file, "\n%d %d %.17g", i, i + 1, upper);
    }
    return end(file, path);
}

double real_in(const gt_operand *operand, int64_t i) {
    return gt_real_at(operand->data[GT_VALUES], gt_dtype_is_single(operand->dtype), i);
}
