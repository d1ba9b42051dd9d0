/* Loading a tuning table for a command, which warns where the library gives a status. */
#ifndef HARNESS_CLI_OPEN_TABLE_H
#define HARNESS_CLI_OPEN_TABLE_H

#include "harness/cli/command.h"
#include "harness/dispatch/load.h"

gt_status open_table(const invocation *call, const char *path, const gt_stack *machine,
                     gt_table **out, gt_error *error);
void warn_of_absentee(const gt_table *table);

#endif
