/* A device's winners as a tuning table. Each writer is an output_writer for a device_results. */
#ifndef HARNESS_TABLE_FORMATS_H
#define HARNESS_TABLE_FORMATS_H

#include "harness/store/results.h"
#include "harness/util/output.h"

#define TABLE_FORMAT "gputune-table"

/* Raised only for a change that an older reader would misread. New keys and columns do not raise
 * it. */
enum { TABLE_VERSION = 1 };

output_writer table_write_text, table_write_csv, table_write_json, table_write_header;

/* The text format's rows alone. */
void table_write_winners(FILE *file, const device_results *device);

#endif
