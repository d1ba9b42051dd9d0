#include "variants/common/rows.h"

#include "kernels/sparse/convert.h"
#include "variants/common/device.h"
#include "variants/common/scan.h"

#include <math.h>

enum { MOST_ENTRIES_A_LANE = 16, MOST_LANES = 16 };

bool rows_allows(const gt_candidate *candidate) {
    return gt_candidate_is(candidate, "format", "csr") || gt_candidate_int(candidate, "lanes") == 1;
}

static int64_t slices_of(int64_t rows) { return (rows + SLICE_ROWS - 1) / SLICE_ROWS; }

gt_status rows_create(gt_plan *plan, const gt_operand *a, row_storage *out, gt_error *error) {
    const double per_row = (double)a->nonzeros / (double)a->shape[0];
    const int lanes = param_int(plan, "lanes");
    *out = (row_storage){.rows = {kernel_csr_of(a), lanes, param_is(plan, "format", "ell")},
                         .stored = a->nonzeros};
    if (!out->rows.sliced) {
        const bool suits = (lanes == 1 || lanes <= per_row) &&
                           (lanes == MOST_LANES || lanes * MOST_ENTRIES_A_LANE >= per_row);
        return suits ? GT_OK
                     : GT_FAIL(error, GT_DECLINED, "the lanes are far from the length of a row");
    }
    kernel_csr *entries = &out->rows.entries;
    out->room = (int64_t)fmin(2 * (double)a->nonzeros + 4096, INT32_MAX - 1);
    GT_TRY(device_alloc(plan, (size_t)(slices_of(a->shape[0]) + 1) * sizeof(int32_t),
                        &entries->row_starts, error));
    GT_TRY(device_alloc(plan, (size_t)out->room * sizeof(int32_t), &entries->columns, error));
    GT_TRY(
        device_alloc(plan, (size_t)out->room * gt_dtype_size(a->dtype), &entries->values, error));
    return scan_create(plan, slices_of(a->shape[0]), &out->scan, error);
}

gt_status rows_prepare(const gt_plan *plan, kernel_csr a, row_storage *storage, gt_error *error) {
    if (!storage->rows.sliced) {
        storage->rows.entries = a;
        return GT_OK;
    }
    const kernel_csr to = storage->rows.entries;
    cudaStream_t stream = gt_plan_stream(plan);
    int32_t stored = 0;
    GT_TRY_CUDA(slices_count_launch(a, to, stream), error);
    GT_TRY(scan_total(plan, storage->scan, (int32_t *)to.row_starts, slices_of(a.rows), &stored,
                      error));
    if (stored > storage->room)
        return GT_FAIL(error, GT_DECLINED,
                       "the rows differ so much in length that ELLPACK would be mostly padding");
    storage->stored = stored;
    GT_TRY_CUDA(csr_to_slices_launch(a, to, stream), error);
    return GT_OK;
}
