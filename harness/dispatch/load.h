/* Loading a table for a machine that is described, so that the program need not call CUDA.
 * Internal. */
#ifndef HARNESS_DISPATCH_LOAD_H
#define HARNESS_DISPATCH_LOAD_H

#include <gputune/table.h>

#include "harness/core/stack.h"

/* gt_table_load, with `machine` in place of the current one. */
gt_status gt_table_load_for(const gt_registry *registry, const char *path, const gt_stack *machine,
                            gt_table **out, gt_error *error);

#endif
