#include "variants/common/npy_file.h"

#include <gputune/npy.h>

#include "variants/common/batch.h"

#include <inttypes.h>

gt_status npy_layout_of(const char *path, gt_operand *out, gt_error *error) {
    gt_npy *file = NULL;
    GT_TRY(gt_npy_open(path, &file, error));
    *out = *gt_npy_layout(file);
    gt_npy_close(file);
    return GT_OK;
}

gt_status npy_refuse_shape(const char *path, const gt_operand *layout, const char *wanted,
                           gt_error *error) {
    char shape[96] = "";
    for (int i = 0, used = 0; i < layout->rank; i++)
        used += snprintf(shape + used, sizeof shape - (size_t)used, "%s%" PRId64, i ? ", " : "",
                         layout->shape[i]);
    return GT_FAIL(error, GT_INVALID, "%s: its shape is (%s), and it must be %s", path, shape,
                   wanted);
}

gt_status npy_adopt_size(gt_case *spec, const char *path, const char *axis, int64_t value,
                         gt_error *error) {
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, value);
    if (gt_case_set_default(spec, axis, text, error) != GT_OK)
        return GT_CONTEXT(error, GT_INVALID, "%s", path);
    if (gt_case_int(spec, axis) == value) return GT_OK;
    return GT_FAIL(error, GT_INVALID, "%s has %s=%s, not %s; leave %s out", path, axis, text,
                   gt_case_text(spec, axis), axis);
}

gt_dtype wider_dtype(gt_dtype a, gt_dtype b) {
    const gt_dtype widest[2][2] = {{GT_F64, GT_F32}, {GT_C128, GT_C64}};
    return widest[gt_dtype_is_complex(a) || gt_dtype_is_complex(b)]
                 [gt_dtype_is_single(a) && gt_dtype_is_single(b)];
}

gt_status npy_scan(const char *path, const gt_operand *layout, gt_error *error) {
    enum { PIECE = 1024 };
    double scratch[2 * PIECE];
    const int64_t total = layout->shape[0] * layout->strides[0];
    gt_npy *file = NULL;
    gt_status status = gt_npy_open(path, &file, error);
    for (int64_t first = 0; first < total && status == GT_OK; first += PIECE)
        status = gt_npy_read(file, first, total - first < PIECE ? total - first : PIECE,
                             layout->dtype, scratch, error);
    gt_npy_close(file);
    return status;
}

gt_status npy_load(const char *path, const gt_operand *into, int64_t shift, gt_error *error) {
    const int64_t total = into->shape[0] * into->strides[0], moved = shift * into->strides[0];
    gt_npy *file = NULL;
    gt_status status = gt_npy_open(path, &file, error);
    if (status == GT_OK)
        status = gt_npy_read(file, 0, total - moved, into->dtype, member(into, shift), error);
    if (status == GT_OK)
        status = gt_npy_read(file, total - moved, moved, into->dtype, member(into, 0), error);
    gt_npy_close(file);
    return status;
}
