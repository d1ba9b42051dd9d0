#include "variants/fit/csv/table.h"

#include "variants/fit/csv/select.h"

#include <stdlib.h>
#include <string.h>

static gt_status name_series(const sheet *s, csv_table *out, gt_error *error) {
    out->names = calloc(s->used_count, sizeof *out->names);
    for (size_t i = 0; out->names && i < s->used_count; i++, out->columns++) {
        char name[SERIES_NAME_SIZE];
        series_name(s, s->used[i], name);
        if (!(out->names[i] = strdup(name))) break;
    }
    return (size_t)out->columns == s->used_count ? GT_OK
                                                 : GT_FAIL(error, GT_NO_MEMORY, "out of memory");
}

static gt_status read_sheet(const char *path, sheet *s, csv_table *out, gt_error *error) {
    GT_TRY(sheet_split(s, path, error));
    GT_TRY(sheet_find_layout(s, error));
    GT_TRY(sheet_order_rows(s, error));
    GT_TRY(sheet_select(s, error));
    GT_TRY(name_series(s, out, error));
    GT_TRY(sheet_read_values(s, out, error));
    sheet_summarise(s, out);
    return GT_OK;
}

gt_status csv_table_read(const char *path, const csv_settings *settings, csv_table *out,
                         gt_error *error) {
    sheet s = {.settings = *settings};
    const gt_status status = read_sheet(path, &s, out, error);
    cells_clear(&s.cells);
    free(s.columns);
    free(s.records);
    free(s.groups);
    free(s.used);
    return status == GT_OK ? GT_OK : GT_CONTEXT(error, status, "%s", path);
}

void csv_table_clear(csv_table *table) {
    for (int64_t i = 0; i < table->columns; i++) free(table->names[i]);
    free(table->names);
    free(table->values);
    memset(table, 0, sizeof *table);
}
