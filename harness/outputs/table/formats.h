/* A device's winners as a tuning table. Each writer is an output_writer for a device_results. */
#pragma once

#include "harness/library/dispatch/read.h"
#include "harness/store/results.h"
#include "harness/util/output.h"

output_writer table_write_text, table_write_csv, table_write_json, table_write_header;

/* What the JSON format holds. NULL if memory ran out. */
json_t *table_document(const device_results *device);

/* The text format's rows alone, with each race's winner even where a table would leave it out. */
void table_write_winners(FILE *file, const device_results *device);
