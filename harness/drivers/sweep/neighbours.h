/* The stored cases that are most like a new one, whose winners it starts from. */
#pragma once

#include "harness/store/record.h"
#include "harness/store/results.h"

enum { STORED_NEIGHBOURS = 2 };

/* Gives the nearest first. `out` starts zeroed, and any that are not found stay so. */
gt_status neighbours_find(const recorder *from, const char *device, const sweep_case *item,
                          case_results out[STORED_NEIGHBOURS], gt_error *error);
