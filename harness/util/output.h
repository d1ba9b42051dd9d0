/* Output files that appear whole or not at all. */
#pragma once

#include <gputune/status.h>
#include <stdbool.h>
#include <stdio.h>

typedef gt_status output_writer(FILE *file, const void *context, gt_error *error);

/* Puts a whole file in the place of `path`, unless that is a database. However the process ends,
 * no temporary file stays. A NULL path or "-" is standard output. */
gt_status output_write(const char *path, output_writer *write, const void *context,
                       gt_error *error);

/* A writer whose context is the path of a file to copy. */
output_writer output_copy;

/* Makes the folders above `path`, and refuses it if it cannot be written. */
gt_status output_make_way(const char *path, gt_error *error);

/* Refuses a path that holds a SQLite database. */
gt_status output_spare_database(const char *path, gt_error *error);

bool same_file(const char *a, const char *b);

/* Ignores case. */
bool has_extension(const char *path, const char *extension);
bool has_any_extension(const char *path);
