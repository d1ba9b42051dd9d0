/* Joins databases, as if their runs had all been made on one, in order of time. */
#pragma once

#include "harness/store/store.h"

#include <stdio.h>

/* Adds what `into` lacks of the database at `path`, in one transaction, and counts the new races.
 */
gt_status merge_from(store *into, const char *path, int64_t *races, gt_error *error);

/* A line for each device: its cases, and how many of them are stale. */
gt_status merge_write_holdings(FILE *file, store *db, gt_error *error);
