#include "harness/commands/open_table.h"

void warn_of_absentee(const gt_table *table) {
    if (gt_table_absentee(table)[0])
        fprintf(stderr, "Warning: the next best stands in for what the table names: %s\n",
                gt_table_absentee(table));
}

gt_status open_table(const invocation *call, const char *path, const environment *machine,
                     gt_table **out, gt_error *error) {
    const gt_status status = table_load_for(call->registry, path, machine, out, error);
    if (status != GT_OK && status != GT_MISMATCH) return status;
    if (status == GT_MISMATCH) fprintf(stderr, "Warning: %s\n", error->message);
    warn_of_absentee(*out);
    return GT_OK;
}
