/* Finds the stored cases that are most like a new one, whose winners it starts from. */
#pragma once

#include "harness/drivers/sweep/selection.h"
#include "harness/store/record.h"

/* selection_make, with those cases as all but the first of the rules' neighbours. */
gt_status neighbours_select(const recorder *from, const char *device, const sweep_case *item,
                            selection rules, race_queue *out, due_counts *why, gt_error *error);
