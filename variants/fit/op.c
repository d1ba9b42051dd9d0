/* The definition of fit. */
#include "variants/fit/check.h"
#include "variants/fit/fit.h"
#include "variants/fit/own/check.h"
#include "variants/fit/problem.h"
#include "variants/fit/write.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 1 << 26, MOST_FITS = 1 << 26, USUAL_WINDOW = 1500, USUAL_WINDOWS = 250 };

static int64_t windows_that_fit(const gt_case *spec, int64_t rows) {
    return gt_case_is(spec, "window", "all") ? 1
           : rows < gt_case_int(spec, "window")
               ? 0
               : (rows - gt_case_int(spec, "window")) / gt_case_int(spec, "step") + 1;
}

static gt_status settle(gt_case *spec, gt_error *error) {
    if (has_own_loss(spec) && gt_case_is(spec, "cross", "market"))
        return GT_FAIL(error, GT_INVALID,
                       "cross=market is for the built-in loss; your own can see every column");
    if (gt_case_is_file(spec, "series")) {
        if (gt_case_is_set(spec, "rows"))
            return GT_FAIL(
                error, GT_INVALID,
                "rows is for a simulation; with a file, choose rows by skip, window and windows");
        gt_case_clear(spec, "rows");
        return gt_case_set_default(spec, "window", "all", error);
    }
    if (gt_case_is(spec, "returns", "log"))
        return GT_FAIL(error, GT_INVALID,
                       "returns=log is for a file of prices; the simulation gives returns");
    static const char *const for_files[] = {"skip",   "delimiter", "decimal", "dates",
                                            "header", "footer",    "where",   NULL};
    for (const char *const *axis = for_files; *axis; axis++) gt_case_clear(spec, *axis);
    GT_TRY(gt_case_set_default(spec, "columns", "9", error));
    if (gt_case_int(spec, "columns") == 0)
        return GT_FAIL(error, GT_INVALID,
                       "columns=%s: a simulation takes a count; names are for series=FILE",
                       gt_case_text(spec, "columns"));
    return gt_case_int(spec, "rows") < USUAL_WINDOW
               ? gt_case_set_default(spec, "window", "all", error)
               : GT_OK;
}

/* `shape` is that of the fits. */
static void lay_out(int64_t rows, int64_t columns, const int64_t *shape, gt_operand *out) {
    out[FIT_SERIES] = gt_dense(GT_F64, GT_HOST, 2, (int64_t[]){columns, rows}, NULL);
    out[FIT_FITS] = gt_dense(GT_F64, GT_HOST, 3, shape, NULL);
    out[FIT_INFO] =
        gt_dense(GT_I32, GT_HOST, 3, (int64_t[]){shape[0], shape[1], FIT_INTEGERS}, NULL);
}

/* The rest of the fits' shape depends on the loss, so fit_check_shapes holds a plan to it. */
static gt_status validate(const gt_operand *operands, gt_error *error) {
    const int64_t columns = operands[FIT_SERIES].shape[0], rows = operands[FIT_SERIES].shape[1],
                  *shape = operands[FIT_FITS].shape;
    bool is_valid = columns >= 1 && columns <= MOST_FITS && rows >= 1 && rows <= MOST_ROWS &&
                    shape[0] >= 1 && shape[1] >= 1 && shape[0] <= MOST_FITS / shape[1];
    gt_operand expected[FIT_INFO + 1];
    if (is_valid) lay_out(rows, columns, shape, expected);
    for (int i = 0; is_valid && i <= FIT_INFO; i++)
        is_valid = gt_operand_same_layout(&operands[i], &expected[i]);
    if (is_valid) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "fit takes series (columns, rows) and fits (windows, columns, %d for GARCH) in "
                   "f64, and info (windows, columns, %d) in i32",
                   FIT_NUMBERS, FIT_INTEGERS);
}

static void note_features(const fits *f, gt_metrics *features) {
    gt_metrics_set(features, "fits", (double)f->count);
    gt_metrics_set(features, "length", f->length);
}

/* Gives the last two dimensions of the fits. */
static gt_status open_inputs(const gt_case *spec, fit_problem *out, int64_t *across,
                             int64_t *numbers, gt_error *error) {
    const series *table = &out->table;
    const bool is_own = has_own_loss(spec);
    const int least = is_own ? 1 : SHORTEST_GARCH_WINDOW;
    if (is_own) GT_TRY(own_loss_open(gt_case_text(spec, "loss"), &out->loss, error));
    GT_TRY(series_open(spec, !is_own || out->loss.plain->takes_returns, &out->table, error));
    if (table->rows < least || table->rows > MOST_ROWS)
        return GT_FAIL(error, GT_INVALID,
                       "%s: it gives %" PRId64 " rows, and a fit needs from %d to %d",
                       gt_case_text(spec, "series"), table->rows, least, MOST_ROWS);
    *across = table->columns;
    *numbers = is_own ? own_loss_numbers(&out->loss) : FIT_NUMBERS;
    if (is_own && out->loss.plain->columns == OWN_ANY_COLUMNS && table->file.may_lack_column)
        return GT_FAIL(error, GT_INVALID,
                       "a column that only rises or only falls may be labels, or one of the loss's "
                       "ALL_COLUMNS: name those with columns=. %s",
                       table->file.summary);
    gt_error why;
    if (!is_own || own_fits_across(&out->loss, table->columns, across, &why) == GT_OK) return GT_OK;
    return GT_FAIL(error, GT_INVALID, "%s: choose them with columns=. %s", why.message,
                   table->file.summary);
}

static gt_status describe(gt_problem *problem, gt_error *error) {
    const gt_case *spec = problem->spec;
    fit_problem *own = problem->state = calloc(1, sizeof *own);
    int64_t across = 0, numbers = 0;
    if (!own) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    GT_TRY(open_inputs(spec, own, &across, &numbers, error));
    const series *table = &own->table;
    const int64_t most = windows_that_fit(spec, table->rows),
                  windows = gt_case_text(spec, "windows")            ? gt_case_int(spec, "windows")
                            : table->is_file || most < USUAL_WINDOWS ? most
                                                                     : USUAL_WINDOWS;
    if (most == 0)
        return GT_FAIL(error, GT_INVALID, "window=%s is longer than the %" PRId64 " rows",
                       gt_case_text(spec, "window"), table->rows);
    if (windows > most)
        return GT_FAIL(error, GT_INVALID,
                       "windows=%" PRId64 ": with window=%s and step=%s, the %" PRId64
                       " rows hold only %" PRId64,
                       windows, gt_case_text(spec, "window"), gt_case_text(spec, "step"),
                       table->rows, most);
    if (windows > MOST_FITS / across)
        return GT_FAIL(error, GT_INVALID, "that is more than %d fits", MOST_FITS);
    if (table->columns == 1 && gt_case_is(spec, "cross", "market"))
        return GT_FAIL(error, GT_INVALID,
                       "cross=market needs two columns or more, since one is its own market");
    lay_out(table->rows, table->columns, (int64_t[]){windows, across, numbers}, problem->operands);
    GT_TRY(fit_check_shapes(spec, problem->operands, across, (int)numbers, error));
    const fits f = fits_of(spec, problem->operands);
    problem->flops = 10 * (double)f.count * f.length; /* of the loss's value, once for each fit */
    problem->bytes = (double)gt_operand_bytes(&problem->operands[FIT_SERIES]) +
                     (double)gt_operand_bytes(&problem->operands[FIT_FITS]);
    problem->reference_bytes = 3 * (double)f.count * sizeof(double);
    note_features(&f, &problem->features);
    return GT_OK;
}

static gt_status observe(gt_case *spec, const gt_operand *operands, gt_metrics *features,
                         gt_error *error) {
    GT_TRY(gt_case_set_number(spec, "rows", (double)operands[FIT_SERIES].shape[1], error));
    GT_TRY(gt_case_settle(spec, error)); /* the default window depends on the rows */
    const fits f = fits_of(spec, operands);
    note_features(&f, features);
    return GT_OK;
}

static bool reports_failure(const gt_operand *info) {
    const int32_t *integers = info->data[GT_VALUES];
    for (int64_t fit = 0; fit < info->shape[0] * info->shape[1]; fit++)
        if (integers[fit * FIT_INTEGERS + FIT_STATUS] == FIT_UNCONVERGED) return true;
    return false;
}

static void release(gt_problem *problem) {
    fit_problem *own = problem->state;
    if (!own) return;
    csv_table_clear(&own->table.file);
    own_loss_close(&own->loss);
    free(own);
}

static gt_status fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                      int round, gt_error *error) {
    (void)error;
    const fit_problem *own = problem->state;
    series_fill(&own->table, seed, round, operands[FIT_SERIES].data[GT_VALUES]);
    return GT_OK;
}

static gt_status reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                           int round, void **out, gt_error *error) {
    const fit_problem *own = problem->state;
    if (!own->loss.plain) return garch_reference(problem, operands, seed, round, out, error);
    const own_fits f = own_fits_of(problem->spec, operands);
    return round == 0 ? own_check_starts(&own->loss, &f, error) : GT_OK;
}

static gt_status check(const gt_problem *problem, const void *best, const gt_operand *operands,
                       gt_verdict *verdict, gt_error *error) {
    const fit_problem *own = problem->state;
    const own_plain *plain = own->loss.plain;
    const own_fits f = own_fits_of(problem->spec, operands);
    const bool lacks_errors =
        plain && !plain->is_likelihood && !(plain->has_rows && f.length > plain->parameters);
    snprintf(verdict->remark, sizeof verdict->remark, "%.*s%s", lacks_errors ? 800 : 1023,
             own->table.file.summary,
             lacks_errors ? " There are no standard errors: they need LIKELIHOOD, or a row_loss "
                            "and more rows than parameters."
                          : "");
    return plain ? own_check(&own->loss, &f, verdict, error)
                 : garch_check(problem, best, operands, verdict, error);
}

/* Each kind of loss has its own variants, and the others only decline it. */
static int promise(const gt_case *spec, const gt_metrics *features, const gt_candidate *candidate) {
    (void)features;
    return has_own_loss(spec) && strncmp(candidate->variant->name, "own-", 4) == 0;
}

/* A number of rows, and a choice in reading a file. A table's lookup ignores both kinds. */
#define ROWS_AXIS(axis, about, ...)                                                                \
    {                                                                                              \
        .name = (axis), .description = (about), .type = GT_AXIS_INT, .max = MOST_ROWS,             \
        .match = GT_MATCH_NEVER, __VA_ARGS__                                                       \
    }
#define READING_AXIS(axis, about, ...)                                                             \
    {                                                                                              \
        .name = (axis), .description = (about), .type = GT_AXIS_CHOICE, .match = GT_MATCH_NEVER,   \
        __VA_ARGS__                                                                                \
    }

const gt_op fit_op = {
    BUILT_IN_OP,
    .name = "fit",
    .description = "a fit of GARCH(1,1), or of your own loss, in each moving window of a table",
    .axes =
        (const gt_axis[]){
            {.name = "series",
             .description = "a simulation, or a CSV, .npy, .npz or .mat file",
             .type = GT_AXIS_FILE,
             .preset = "simulated",
             .choices = NAMES("simulated")},
            ROWS_AXIS("rows", "of the simulation", .min = SHORTEST_GARCH_WINDOW, .preset = "2000"),
            {.name = "columns",
             .description = "a count, 9 by default; for a file, names, by default every column of "
                            "numbers but a row index or dates",
             .type = GT_AXIS_NAMES,
             .min = 1,
             .max = 1e6,
             .match = GT_MATCH_NEVER},
            ROWS_AXIS("window", "rows in a window; by default all for a file, or for fewer rows",
                      .min = 1, .preset = "1500", .choices = NAMES("all")),
            ROWS_AXIS("windows", "by default all that fit, up to 250 in a simulation", .min = 1),
            ROWS_AXIS("step", "rows from one window to the next", .min = 1, .preset = "1"),
            READING_AXIS("returns",
                         "log takes 100 times the log difference of prices; given refuses what "
                         "looks like prices, and unchecked does not",
                         .preset = "given", .choices = NAMES("given", "log", "unchecked")),
            {.name = "cross",
             .description =
                 "market fits each column's residual from a regression on the mean of the columns",
             .type = GT_AXIS_CHOICE,
             .preset = "none",
             .choices = NAMES("none", "market")},
            ROWS_AXIS("skip", "rows of a file's data to leave out at the top", .min = 0,
                      .preset = "0"),
            /* These have no default: the reader finds them, or asks for one. series.c relies on the
               order of their choices. */
            READING_AXIS("delimiter", "between a file's cells; none for a single column",
                         .choices = NAMES("comma", "semicolon", "tab", "bar", "space", "none")),
            READING_AXIS("decimal", "a file's decimal mark", .choices = NAMES("point", "comma")),
            READING_AXIS("dates",
                         "the order of year, month and day; number for serial dates; none takes "
                         "the rows in the file's order",
                         .choices = NAMES("ymd", "dmy", "mdy", "number", "none")),
            ROWS_AXIS("header", "the line that names a file's columns; 0 if there is none",
                      .min = 0),
            ROWS_AXIS("footer", "rows of a file to leave out at the bottom", .min = 0),
            {.name = "where",
             .description =
                 "COLUMN:VALUE keeps the rows that have it, as one ticker's in a long table",
             .type = GT_AXIS_NAMES,
             .min = 0,
             .max = 1e15,
             .match = GT_MATCH_NEVER},
            {.name = "loss",
             .description = "the built-in model, or a file of C or C++",
             .type = GT_AXIS_FILE,
             .preset = "garch",
             .choices = NAMES("garch"),
             .is_code = 1},
            {0},
        },
    .ports =
        (const gt_port[]){
            {"series", GT_VARYING, "(columns, rows) of returns"},
            {"fits", GT_OUTPUT,
             "(windows, columns, 5): mu, omega, alpha, beta and the log-likelihood; or your own "
             "parameters, their standard errors and the loss"},
            {"info", GT_OUTPUT,
             "(windows, columns, 2) in i32: the status (0 ok, 1 boundary, 2 constant, 3 "
             "unconverged, 4 undefined, 5 no optimum, 6 flat, 7 edge), and the evaluations"},
            {0},
        },
    .settle = settle,
    .validate = validate,
    .describe = describe,
    .release = release,
    .fill = fill,
    .reference = reference,
    .check = check,
    .extensions = NAMES(".csv", ".npz", ".mat"),
    .write = fit_write,
    .observe = observe,
    .report = "info",
    .reports_failure = reports_failure,
    .promise = promise,
};
