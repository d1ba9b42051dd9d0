#include "variants/spmv/slices.h"

#include "variants/common/device.h"
#include "variants/common/scan.h"
#include "variants/spmv/spmv.h"

#include <math.h>

/* A GPU reads about this many entries in the time of one wait for memory. */
enum { ENTRIES_OF_A_WAIT = 1 << 17 };

gt_status slices_create(gt_plan *plan, const gt_operand *a, sliced_matrix format,
                        slice_storage *out, gt_error *error) {
    sliced_matrix *m = &out->matrix;
    *m = format;
    m->type = kernel_type_of(a->dtype);
    m->rows = (int32_t)a->shape[0];
    out->room = (int64_t)fmin(2 * (double)a->nonzeros + ENTRIES_OF_A_WAIT, INT32_MAX - 1);
    const size_t room = (size_t)out->room;
    /* The total and the largest slice follow the starts, to be read in one copy. */
    GT_TRY(device_alloc(plan, (size_t)(slice_count(m) + 2) * sizeof(int32_t), &m->starts, error));
    GT_TRY(device_alloc(plan, room * sizeof(int32_t), &m->columns, error));
    GT_TRY(device_alloc(plan, room * gt_dtype_size(a->dtype), &m->values, error));
    if (m->index_bits < 32) {
        GT_TRY(device_alloc(plan, room * (size_t)m->index_bits / 8, &m->offsets, error));
        GT_TRY(device_alloc(plan, room / 32 * sizeof(int32_t), &m->bases, error));
    }
    return scan_create(plan, slice_count(m), &out->scan, error);
}

gt_status slices_prepare(const gt_plan *plan, const gt_operand *a, bool may_level,
                         slice_storage *storage, gt_error *error) {
    sliced_matrix *m = &storage->matrix;
    const int64_t slices = slice_count(m);
    cudaStream_t stream = gt_plan_stream(plan);
    struct {
        int32_t total, largest;
    } entries;
    int32_t *counted = m->starts + slices;
    GT_TRY_CUDA(cudaMemsetAsync(counted, 0, sizeof entries, stream), error);
    GT_TRY_CUDA(sliced_count_launch(kernel_csr_of(a), *m, counted + 1, stream), error);
    GT_TRY_CUDA(scan_launch(m->starts, slices, storage->scan, stream), error);
    GT_TRY(device_read(plan, &entries, counted, sizeof entries, error));
    if (entries.total > storage->room)
        return GT_FAIL(error, GT_DECLINED,
                       "the rows differ so much in length that the slices would be mostly padding");

    const int64_t level = slices * entries.largest;
    const bool levels = may_level && level <= storage->room &&
                        level - entries.total <= entries.total / 64 + ENTRIES_OF_A_WAIT;
    m->stride = levels ? entries.largest : 0;
    storage->stored = levels ? level : entries.total;
    GT_TRY_CUDA(sliced_fill_launch(kernel_csr_of(a), *m, stream), error);
    return GT_OK;
}
