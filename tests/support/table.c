#include "tests/support/table.h"

#include "harness/util/alloc.h"

const char *write_table(const char *path, const char *entries) {
    char *text = xformat("{'format': 'gputune-table', 'version': 1, 'gputune': '0.0.1', 'device': "
                         "'Abacus', 'environment': {'openblas': '0.1'}, 'entries': [%s]}",
                         entries);
    for (char *c = text; (c = strchr(c, '\''));) *c = '"';
    write_file(path, text);
    free(text);
    return path;
}

const gt_table *table_of(const gt_registry *registry, const char *entries) {
    static gt_table *table;
    gt_table_free(table);
    table = NULL;
    REFUSED(gt_table_load(registry, write_table("by-hand.json", entries), &table, &why),
            GT_MISMATCH, "Abacus");
    return table;
}
