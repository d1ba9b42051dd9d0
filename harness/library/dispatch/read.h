/* From a table's JSON to a table in memory. */
#pragma once

#include "harness/library/dispatch/table.h"

#include <jansson.h>

/* Parses a file, and refuses what is not a tuning table of a version that can be read. Messages
 * name the file. */
gt_status table_parse(const char *path, json_t **out, gt_error *error);

/* `document` is from table_parse, or NULL for an empty table. It touches no GPU. */
gt_status table_bind(const gt_registry *registry, json_t *document, gt_table **out,
                     gt_error *error);
