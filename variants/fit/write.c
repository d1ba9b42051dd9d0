#include "variants/fit/write.h"

#include "variants/common/answer_file.h"
#include "variants/fit/fit.h"
#include "variants/fit/series.h"

#include <csv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A spreadsheet would run a name that starts like a formula, so that gets an apostrophe. */
static gt_status write_name(const series *table, int64_t column, FILE *file, gt_error *error) {
    char name[256];
    const char *given = table->is_file ? table->file.names[column] : NULL;
    if (given)
        snprintf(name, sizeof name, "%s%s", strchr("=+-@", *given) ? "'" : "", given);
    else
        snprintf(name, sizeof name, "c%" PRId64, column + 1);
    const bool failed =
        strpbrk(name, ",\"\n") ? csv_fwrite(file, name, strlen(name)) != 0 : fputs(name, file) < 0;
    return failed ? GT_FAIL(error, GT_FAILED, "cannot write") : GT_OK;
}

/* Besides the outputs, `start` has each window's first row. */
static gt_status write_arrays(const fits *f, const gt_operand *operands, const char *extension,
                              FILE *file, gt_error *error) {
    const int64_t windows = f->count / f->columns;
    int32_t *starts = malloc((size_t)windows * sizeof *starts);
    if (!starts) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    for (int64_t i = 0; i < windows; i++) starts[i] = (int32_t)(i * f->step);
    const gt_named_array arrays[] = {
        {.name = "fits", .array = operands[FIT_FITS]},
        {.name = "info", .array = operands[FIT_INFO]},
        {.name = "start",
         .array = gt_dense(GT_I32, GT_HOST, 1, &windows, starts),
         .is_index = true},
    };
    const gt_status status = gt_array_file_write(arrays, 3, extension, file, error);
    free(starts);
    return status;
}

gt_status fit_write(const gt_problem *problem, const gt_operand *operands, const char *extension,
                    FILE *file, gt_error *error) {
    static const char *const statuses[] = {[FIT_OK] = "ok",
                                           [FIT_BOUNDARY] = "boundary",
                                           [FIT_CONSTANT] = "constant",
                                           [FIT_UNCONVERGED] = "unconverged"};
    const fits f = fits_of(problem->spec, operands);
    if (holds_named_arrays(extension)) return write_arrays(&f, operands, extension, file, error);
    fputs("column,start," LOSS_NAMES ",loglik,status\n", file);
    for (int64_t line = 0, windows = f.count / f.columns; line < f.count; line++) {
        const int64_t fit = line % windows * f.columns + line / windows;
        const int32_t status = f.integers[fit * FIT_INTEGERS + FIT_STATUS];
        GT_TRY(write_name(problem->state, line / windows, file, error));
        fprintf(file, ",%" PRId64 ",", line % windows * f.step);
        for (int i = 0; i < FIT_NUMBERS; i++) {
            if (status != FIT_CONSTANT) fprintf(file, "%.17g", f.numbers[fit * FIT_NUMBERS + i]);
            fputc(',', file);
        }
        fprintf(file, "%s\n", statuses[status]);
    }
    return GT_OK;
}
