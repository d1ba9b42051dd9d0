/* Usage: reading SCRATCH_FILE
 * Times each reader of data on 1 and 10 million entries with full precision. */
#include "harness/util/alloc.h"
#include "harness/util/clock.h"
#include "variants/fit/csv/table.h"

#include <gputune/gputune.h>
#include <stdlib.h>
#include <unistd.h>

enum { WIDTH = 10 };

static double entry(int64_t i) { return gt_random_normal(1, (uint64_t)i); }

/* By columns, as most files are, with the rows scattered. */
static gt_status write_matrix_market(FILE *file, int64_t count, gt_error *error) {
    (void)error;
    const int64_t n = count / WIDTH;
    fprintf(file, "%%%%MatrixMarket matrix coordinate real general\n%lld %lld %lld\n", (long long)n,
            (long long)n, (long long)count);
    for (int64_t i = 0; i < count; i++)
        fprintf(file, "%d %d %.17g\n", (int)(gt_random_bits(2, (uint64_t)i) % (uint64_t)n) + 1,
                (int)(i / WIDTH) + 1, entry(i));
    return GT_OK;
}

static gt_status read_matrix_market(const char *path, int64_t count, gt_error *error) {
    (void)count;
    gt_operand matrix;
    GT_TRY(gt_matrix_market_read(path, &matrix, error));
    gt_matrix_market_free(&matrix);
    return GT_OK;
}

static gt_status write_csv(FILE *file, int64_t count, gt_error *error) {
    (void)error;
    fputs("a,b,c,d,e,f,g,h,i,j\n", file);
    for (int64_t i = 0; i < count; i++)
        fprintf(file, "%.17g%c", entry(i), i % WIDTH == WIDTH - 1 ? '\n' : ',');
    return GT_OK;
}

static gt_status read_csv(const char *path, int64_t count, gt_error *error) {
    (void)count;
    csv_table table = {0};
    const gt_status status = csv_table_read(path, &(csv_settings){0}, &table, error);
    csv_table_clear(&table);
    return status;
}

static gt_status write_npy(FILE *file, int64_t count, gt_error *error) {
    const gt_operand array =
        gt_dense(GT_F64, GT_HOST, 1, &count, xcalloc((size_t)count, sizeof(double)));
    gt_random_fill(&array, gt_random_normal, 1);
    const gt_status status = gt_npy_write(&array, file, error);
    free(array.data[GT_VALUES]);
    return status;
}

static gt_status read_npy(const char *path, int64_t count, gt_error *error) {
    gt_npy *file = NULL;
    GT_TRY(gt_npy_open(path, &file, error));
    double *values = xcalloc((size_t)count, sizeof *values);
    const gt_status status = gt_npy_read(file, 0, count, GT_F64, values, error);
    free(values);
    gt_npy_close(file);
    return status;
}

typedef struct format {
    const char *name;
    gt_status (*write)(FILE *file, int64_t count, gt_error *error);
    gt_status (*read)(const char *path, int64_t count, gt_error *error);
} format;

static gt_status time_reading(const format *of, const char *path, int64_t count, gt_error *error) {
    FILE *file = fopen(path, "we");
    if (!file) return GT_FAIL(error, GT_FAILED, "cannot write %s", path);
    const gt_status written = of->write(file, count, error);
    if (fclose(file) != 0 || written != GT_OK)
        return GT_FAIL(error, GT_FAILED, "cannot write %s", path);
    const double began = clock_now();
    GT_TRY(of->read(path, count, error));
    printf("%-14s %9lld entries in %.2f s\n", of->name, (long long)count, clock_now() - began);
    return GT_OK;
}

int main(int argc, char **argv) {
    static const format formats[] = {{"Matrix Market", write_matrix_market, read_matrix_market},
                                     {"CSV", write_csv, read_csv},
                                     {".npy", write_npy, read_npy}};
    gt_error error = {"usage: reading SCRATCH_FILE"};
    gt_status status = argc == 2 ? GT_OK : GT_INVALID;
    for (size_t i = 0; i < 2 * sizeof formats / sizeof *formats && status == GT_OK; i++)
        status = time_reading(&formats[i / 2], argv[1], i % 2 ? 10000000 : 1000000, &error);
    if (argc == 2) unlink(argv[1]);
    if (status != GT_OK) fprintf(stderr, "%s\n", error.message);
    return status != GT_OK;
}
