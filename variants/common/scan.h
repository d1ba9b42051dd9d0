/* Turns counts on the device into starts, for a plan that needs their total on the host. */
#pragma once

#include "kernels/sparse/scan.h"
#include "variants/common/variant.h"

/* Room for a scan of up to `count` counts, which the plan owns. */
gt_status scan_create(gt_plan *plan, int64_t count, scan_workspace *out, gt_error *error);

/* Scans in place, as scan_launch does, and waits for the total. */
gt_status scan_total(const gt_plan *plan, scan_workspace workspace, int32_t *counts, int64_t count,
                     int32_t *total, gt_error *error);
