#include "variants/common/real_form.h"

#include <gputune/matrix_market.h>

#include "variants/common/csr.h"

#include <stdlib.h>

/* Returns the nonzeros of the real form, and stores them if `out` has room. */
static int64_t spread(const gt_operand *a, double real, double imaginary, const gt_operand *out) {
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    const double *values = a->data[GT_VALUES];
    const bool is_complex = gt_dtype_is_complex(a->dtype);
    int64_t count = 0;
    for (int64_t row = 0; row < 2 * a->shape[0]; row++) {
        for (int64_t i = starts[row / 2]; i < starts[row / 2 + 1]; i++) {
            const double x = values[is_complex ? 2 * i : i], y = is_complex ? values[2 * i + 1] : 0,
                         p = real * x - imaginary * y, q = real * y + imaginary * x,
                         block[2][2] = {{p, -q}, {q, p}};
            for (int side = 0; side < 2; side++) {
                if (block[row % 2][side] == 0) continue;
                if (out) ((double *)out->data[GT_VALUES])[count] = block[row % 2][side];
                if (out) ((int32_t *)out->data[GT_COLUMNS])[count] = 2 * columns[i] + side;
                count++;
            }
        }
        if (out) ((int32_t *)out->data[GT_ROW_STARTS])[row + 1] = (int32_t)count;
    }
    if (out) *(int32_t *)out->data[GT_ROW_STARTS] = 0;
    return count;
}

gt_status matrix_to_real_form(gt_operand *a, double real, double imaginary, gt_error *error) {
    gt_operand given = *a;
    const gt_status status = csr_allocate(GT_F64, 2 * given.shape[0], 2 * given.shape[1],
                                          spread(&given, real, imaginary, NULL), a, error);
    if (status == GT_OK) spread(&given, real, imaginary, a);
    gt_matrix_market_free(&given);
    return status == GT_OK ? GT_OK : GT_CONTEXT(error, status, "the real form of the matrix");
}

gt_status vectors_to_real_form(file_vectors *vectors, int64_t n, gt_error *error) {
    if (!vectors->values || vectors->is_complex) return GT_OK;
    double *wide = calloc((size_t)(2 * n * vectors->count), sizeof *wide);
    if (!wide) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the complex vectors");
    for (int64_t i = 0; i < n * vectors->count; i++) wide[2 * i] = vectors->values[i];
    free(vectors->values);
    *vectors = (file_vectors){wide, vectors->count, true};
    return GT_OK;
}

gt_status real_form_needs_file(const gt_case *spec, const char *cause, gt_error *error) {
    if (gt_case_is_file(spec, "matrix")) return GT_OK;
    return GT_FAIL(error, GT_INVALID, "%s needs a matrix from a file, and %s is a generator", cause,
                   gt_case_text(spec, "matrix"));
}

gt_operand vectors_from_real_form(const gt_operand *vectors) {
    gt_operand halved = *vectors;
    halved.shape[halved.rank - 1] /= 2;
    return gt_dense(vectors->dtype == GT_F32 ? GT_C64 : GT_C128, GT_HOST, halved.rank, halved.shape,
                    vectors->data[GT_VALUES]);
}

/* A block has each part twice. Their mean is no further from the truth than the check allowed. */
gt_operand matrix_from_real_form(const gt_operand *dense) {
    const int64_t width = dense->shape[1];
    const bool single = dense->dtype == GT_F32;
    void *values = dense->data[GT_VALUES];
    for (int64_t row = 0; row < dense->shape[0] / 2; row++) {
        for (int64_t column = 0; column < width; column += 2) {
            const int64_t top = 2 * row * width + column, bottom = top + width;
            const double p = gt_real_at(values, single, top) / 2 +
                             gt_real_at(values, single, bottom + 1) / 2,
                         q = gt_real_at(values, single, bottom) / 2 -
                             gt_real_at(values, single, top + 1) / 2;
            gt_real_put(values, single, row * width + column, p);
            gt_real_put(values, single, row * width + column + 1, q);
        }
    }
    gt_operand rows = *dense;
    rows.shape[0] /= 2;
    return vectors_from_real_form(&rows);
}
