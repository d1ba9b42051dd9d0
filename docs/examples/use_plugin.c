/* Runs the winner among a plugin's variants. The plugin is one that `gputune new NAME` wrote:
 *
 *     ./use_plugin NAME.so tuning.json "NAME n=1000"
 *
 * The arrays are on the host, so the table needs entries with data=host. */
#include <gputune/gputune.h>

enum { MOST = 1 << 20 };

static float arrays[3][MOST];
static gt_registry *registry;
static gt_table *table;
static gt_case *spec;
static gt_tuned *plan;

static gt_status compute(char **arguments, gt_error *error) {
    GT_TRY(gt_registry_create(&registry, error));
    GT_TRY(gt_registry_load_plugin(registry, arguments[0], error)); /* before the table */
    GT_TRY(gt_table_load(registry, arguments[1], &table, error));
    GT_TRY(gt_case_parse(registry, arguments[2], &spec, error));

    const int64_t n = gt_case_int(spec, "n");
    if (n < 1 || n > MOST) return GT_FAIL(error, GT_INVALID, "n must be from 1 to %d", MOST);
    gt_operand operands[3];
    for (int i = 0; i < 3; i++) operands[i] = gt_dense(GT_F32, GT_HOST, 1, &n, arrays[i]);
    arrays[0][n - 1] = 20;
    arrays[1][n - 1] = 2;

    GT_TRY(gt_tuned_create(registry, table, spec, operands, NULL, &plan, error));
    GT_TRY(gt_tuned_run(plan, operands, error));
    printf("%s gives %g\n", gt_tuned_name(plan), arrays[2][n - 1]);
    return GT_OK;
}

int main(int argc, char **argv) {
    gt_error error = {"usage: use_plugin PLUGIN.so TABLE.json CASE"};
    const gt_status status = argc == 4 ? compute(argv + 1, &error) : GT_INVALID;
    const gt_status destroyed = gt_tuned_destroy(plan, status == GT_OK ? &error : NULL);
    gt_case_free(spec);
    gt_table_free(table);
    gt_registry_free(registry);
    if (status == GT_OK && destroyed == GT_OK) return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
