/* Loading a tuning table for a command, which warns where the library gives a status. */
#pragma once

#include "harness/commands/command.h"
#include "harness/library/dispatch/load.h"

gt_status open_table(const invocation *call, const char *path, const environment *machine,
                     gt_table **out, gt_error *error);
void warn_of_absentee(const gt_table *table);
