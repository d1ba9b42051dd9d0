#include "tests/fuzz/readers.h"

#include "harness/definitions/cases/cases.h"
#include "harness/definitions/config/config.h"
#include "harness/definitions/config/cublaslt_log.h"
#include "harness/definitions/config/values.h"
#include "harness/definitions/variants/instance.h"
#include "harness/library/dispatch/order.h"
#include "harness/library/dispatch/read.h"
#include "harness/library/inputs/npz.h"
#include "variants/fit/csv/table.h"

#include <gputune/gputune.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HOLDS(condition) ((condition) ? (void)0 : broken(#condition, __LINE__))

static gt_error error;

static _Noreturn void broken(const char *promise, int line) {
    fprintf(stderr, "%s:%d: %s does not hold (%s)\n", __FILE__, line, promise, error.message);
    abort();
}

static const gt_registry *registry(void) {
    static gt_registry *made;
    if (!made) HOLDS(gt_registry_create(&made, &error) == GT_OK);
    return made;
}

/* A refusal is for bad input, names the file, and says more. */
static bool was_read(gt_status status, const char *path) {
    HOLDS(status == GT_OK || (status == GT_INVALID && strstr(error.message, path) &&
                              strlen(error.message) > strlen(path) + 8));
    return status == GT_OK;
}

static bool names_a_file(const group *section) {
    bool found = false;
    for (const axis_values *each = section->axes; each < section->axes + section->axis_count;
         each++)
        for (size_t i = 0; i < each->values.count; i++)
            found =
                found || (each->axis->type == GT_AXIS_FILE && strchr(each->values.items[i], '/'));
    return found;
}

bool exercise_config(const char *path) {
    groups sections = {0};
    cases list = {0};
    bool read = was_read(config_read(registry(), path, &sections, &error), path), has_files = false;
    double total = 0;
    for (size_t i = 0; read && i < sections.count; i++) {
        HOLDS(sections.items[i].op && sections.items[i].name[0]);
        total += group_size(&sections.items[i]);
        has_files = has_files || names_a_file(&sections.items[i]);
    }
    HOLDS(!read || (total >= 1 && total <= MOST_CASES));
    if (read && total < 100 && !has_files) {
        read = was_read(cases_expand(&sections, true, &list, &error), path);
        HOLDS(!read || (list.count >= 1 && (double)list.count <= total));
    }
    for (size_t i = 0; i < list.count; i++)
        HOLDS(list.items[i].bytes > 0 && isfinite(list.items[i].flops));
    cases_clear(&list);
    groups_clear(&sections);
    return read;
}

/* Binds a few candidates of each of the config's variants, at the default case. */
static void bind_some(const gt_registry *loaded, const gt_op *op) {
    gt_case *spec = NULL;
    gt_candidate candidate;
    const gt_variant *variant = NULL;
    if (gt_case_parse(loaded, op->name, &spec, &error) != GT_OK) return;
    gt_problem problem = {.spec = spec};
    const bool is_described = op->describe(&problem, &error) == GT_OK;
    for (int i = 0; is_described && (variant = gt_registry_variant(loaded, op, i)); i++) {
        if (!variant_definition(variant)) continue;
        HOLDS(gt_candidate_first(variant, &candidate));
        instance bound = {0};
        char *unit = NULL;
        const gt_status status =
            instance_bind(&bound, &candidate, spec, problem.operands, ASSUMED_DEVICE, &error);
        HOLDS(status == GT_OK || status == GT_DECLINED || status == GT_INVALID);
        if (status == GT_OK && unit_write(&bound, true, NULL, &unit, &error) == GT_OK)
            HOLDS(strstr(unit, "#line"));
        free(unit);
        instance_clear(&bound);
    }
    if (op->release) op->release(&problem);
    gt_case_free(spec);
}

/* The seeds find their sources at ~/. Nothing is compiled or run. */
bool exercise_definitions(const char *path) {
    char *home =
        xformat("%s/docs/examples/kernels", getenv("TEST_ROOT") ? getenv("TEST_ROOT") : ".");
    gt_registry *loaded = NULL;
    HOLDS(setenv("HOME", home, 1) == 0 && gt_registry_create(&loaded, &error) == GT_OK);
    const bool read = was_read(gt_registry_load_plugin(loaded, path, &error), path);
    for (int i = 0; read && gt_registry_op(loaded, i); i++) {
        const gt_op *op = gt_registry_op(loaded, i);
        if (!gt_registry_op(registry(), i) || strcmp(op->name, "gemm") == 0) bind_some(loaded, op);
    }
    gt_registry_free(loaded);
    free(home);
    return read;
}

static void look_up(const gt_table *table, const char *text) {
    gt_case *spec = NULL;
    gt_pick picks[MOST_PICKS];
    HOLDS(gt_case_parse(registry(), text, &spec, &error) == GT_OK);
    const int count = gt_table_lookup(table, spec, NULL, picks, MOST_PICKS);
    HOLDS(gt_table_lookup(table, spec, NULL, picks, 1) == (count > 0));
    for (int i = 0; i < count; i++) {
        char name[GT_CANDIDATE_NAME_SIZE];
        gt_candidate_name(&picks[i].candidate, name);
        HOLDS(gt_registry_find_candidate(registry(), gt_case_op(spec), name, &(gt_candidate){0},
                                         &error) == GT_OK);
        HOLDS(variant_is_dispatched(picks[i].candidate.variant->flags) && picks[i].entry &&
              picks[i].distance >= 0);
    }
    gt_case_free(spec);
}

bool exercise_table(const char *path) {
    json_t *document = NULL;
    gt_table *table = NULL;
    const bool read = was_read(table_parse(path, &document, &error), path) &&
                      was_read(table_bind(registry(), document, &table, &error), "entry");
    json_decref(document);
    if (read) look_up(table, "gemm n=20 batch=300");
    if (read) look_up(table, "solve tol=1e-6");
    gt_table_free(table);
    return read;
}

static void check_csr(const gt_operand a) {
    const int32_t *starts = a.data[GT_ROW_STARTS], *columns = a.data[GT_COLUMNS];
    HOLDS(a.shape[0] >= 1 && a.shape[1] >= 1 && starts[0] == 0 && starts[a.shape[0]] == a.nonzeros);
    for (int64_t row = 0; row < a.shape[0]; row++) {
        HOLDS(starts[row] <= starts[row + 1]);
        for (int32_t i = starts[row], last = -1; i < starts[row + 1]; last = columns[i++])
            HOLDS(columns[i] > last && columns[i] < a.shape[1]);
    }
    for (int64_t i = 0; i < a.nonzeros * (a.dtype == GT_C128 ? 2 : 1); i++)
        HOLDS(isfinite(gt_real_at(a.data[GT_VALUES], false, i)));
}

bool exercise_matrix_market(const char *path) {
    gt_operand a;
    if (!was_read(gt_matrix_market_read(path, &a, &error), path)) return false;
    check_csr(a);
    gt_matrix_market_free(&a);
    return true;
}

/* The path has no extension, so this goes to the format's own reader. */
bool exercise_npz(const char *path) {
    const array_source source = source_parse(path);
    array_contents contents = {0};
    HOLDS(setenv("GPUTUNE_FILE_LIMIT", "1e7", 1) == 0);
    const gt_status status = npz_read(&source, true, &contents, &error);
    HOLDS(status == GT_OK || status == GT_INVALID);
    if (status == GT_OK && contents.is_sparse && stored_count(&contents.array) > 0)
        check_csr(contents.csr);
    contents_clear(&contents);
    return status == GT_OK;
}

bool exercise_npy(const char *path) {
    gt_npy *file = NULL;
    if (!was_read(gt_npy_open(path, &file, &error), path)) return false;
    const gt_operand *layout = gt_npy_layout(file);
    const size_t count = gt_operand_bytes(layout) / gt_dtype_size(layout->dtype);
    double *values = xcalloc(2 * count, sizeof *values);
    const bool read = was_read(gt_npy_read(file, 0, (int64_t)count, GT_C128, values, &error), path);
    for (size_t i = 0; read && i < 2 * count; i++) HOLDS(isfinite(values[i]));
    HOLDS(count > 0 && gt_npy_read(file, 1, (int64_t)count, GT_C128, values, &error) == GT_INVALID);
    free(values);
    gt_npy_close(file);
    return read;
}

bool exercise_csv(const char *path) {
    static const csv_settings choices[] = {
        {0},
        {.has_prices = true},
        {.is_header_set = true,
         .header = 2,
         .is_footer_set = true,
         .footer = 1,
         .dates = DAY_FIRST},
        {.is_header_set = true, .skip = 1, .columns = "c2,a", .dates = NO_DATES},
        {.delimiter = ',', .where = "c1:1"},
    };
    bool read = false;
    for (size_t set = 0; set < sizeof choices / sizeof *choices; set++) {
        const bool has_prices = choices[set].has_prices;
        csv_table table = {0};
        if (was_read(csv_table_read(path, &choices[set], &table, &error), path)) {
            read = true;
            HOLDS(table.columns >= 1 && table.names[table.columns - 1][0] && table.summary[0]);
            for (int64_t i = 0; i < table.rows * table.columns; i++)
                HOLDS(isfinite(table.values[i]) && (!has_prices || table.values[i] > 0));
        }
        csv_table_clear(&table);
    }
    return read;
}

bool exercise_cublaslt_log(const char *path) {
    logged_calls log = {0};
    const bool read = was_read(cublaslt_log_read(path, &log, &error), path);
    for (size_t i = 0; read && i < log.count; i++) {
        if (!log.items[i].is_product) continue;
        char *text = xformat("matmul %s", log.items[i].text);
        gt_case *spec = NULL;
        HOLDS(log.items[i].count > 0 && gt_case_parse(registry(), text, &spec, &error) == GT_OK);
        gt_case_free(spec);
        free(text);
    }
    logged_calls_clear(&log);
    return read;
}
