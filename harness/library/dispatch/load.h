/* Loading a table for a machine that is described, so that the program need not call CUDA. */
#pragma once

#include <gputune/table.h>

#include "harness/library/core/environment.h"

/* gt_table_load, with `machine` in place of the current one. */
gt_status table_load_for(const gt_registry *registry, const char *path, const environment *machine,
                         gt_table **out, gt_error *error);
