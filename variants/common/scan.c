#include "variants/common/scan.h"

#include "variants/common/device.h"

gt_status scan_create(gt_plan *plan, int64_t count, scan_workspace *out, gt_error *error) {
    GT_TRY_CUDA(scan_bytes(count, &out->bytes), error);
    return device_alloc(plan, out->bytes, &out->at, error);
}

gt_status scan_total(const gt_plan *plan, scan_workspace workspace, int32_t *counts, int64_t count,
                     int32_t *total, gt_error *error) {
    GT_TRY_CUDA(scan_launch(counts, count, workspace, gt_plan_stream(plan)), error);
    return device_read(plan, total, counts + count, sizeof *total, error);
}
