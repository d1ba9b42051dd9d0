#include "variants/expm/matrix.h"

#include <gputune/matrix_market.h>
#include <gputune/random.h>

#include "variants/common/csr.h"
#include "variants/common/real_form.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_ROW = 1024 };

gt_status matrix_settle(gt_case *spec, gt_error *error) {
    const bool is_file = gt_case_is_file(spec, "matrix");
    if (is_file) gt_case_clear(spec, "n");
    if (is_file || gt_case_is(spec, "matrix", "dense")) gt_case_clear(spec, "per_row");
    if (is_file && gt_is_array_file(gt_case_text(spec, "matrix"))) {
        gt_array_info info;
        GT_TRY(info_in_file(gt_case_text(spec, "matrix"), &info, error));
        GT_TRY(gt_case_set_default(spec, "dtype",
                                   gt_dtype_is_single(info.floating_dtype) ? "f32" : "f64", error));
    }
    return gt_case_set_default(spec, "tol", gt_case_dtype(spec) == GT_F32 ? "1e-5" : "1e-12",
                               error);
}

gt_status matrix_observe(gt_case *spec, const gt_operand *operands, gt_metrics *features,
                         gt_error *error) {
    const int64_t n = operands->shape[1];
    csr_note_size(n, operands->format == GT_CSR ? operands->nonzeros : n * n, features);
    return gt_case_set(spec, "dtype", gt_dtype_name(operands->dtype), error);
}

gt_status matrix_batch_in_file(const gt_case *spec, bool *is_batch, batch_file *out,
                               gt_error *error) {
    const char *path = gt_case_text(spec, "matrix");
    gt_array_info info;
    *is_batch = false;
    if (!gt_case_is_file(spec, "matrix") || !gt_is_array_file(path)) return GT_OK;
    GT_TRY(info_in_file(path, &info, error));
    /* MATLAB's singleton dimensions do not count. */
    *is_batch = info.rank > 2 && !(info.is_matlab && info.squeezed_rank == 2);
    return *is_batch ? matrices_in_file(path, "(n, n) or (batch, n, n)", out, error) : GT_OK;
}

static gt_status read_members(const batch_file *from, gt_operand *out, gt_error *error) {
    const int64_t shape[] = {from->held.count * from->held.n, from->held.n};
    gt_array_file *file = NULL;
    GT_TRY(gt_array_file_open(from->source, &file, error));
    const gt_status status = read_dense_as_csr(file, from->source, shape, out, error);
    gt_array_file_close(file);
    return status;
}

static gt_status read_file(const gt_case *spec, matrix_source *out, gt_error *error) {
    batch_file members = {0};
    if (gt_case_text(spec, "batch"))
        GT_TRY(matrix_batch_in_file(spec, &out->is_batch, &members, error));
    if (!out->is_batch) return read_square_matrix(spec, "matrix", &out->file, error);
    out->has_pages = members.info.is_matlab;
    return read_members(&members, &out->file, error);
}

static gt_status is_stored_dense(const char *path, bool *out, gt_error *error) {
    gt_array_info info;
    if (!gt_is_array_file(path)) return gt_matrix_market_is_array(path, out, error);
    GT_TRY(info_in_file(path, &info, error));
    *out = !info.is_sparse;
    return GT_OK;
}

static gt_status scale_file(const gt_case *spec, matrix_source *out, gt_error *error) {
    const double scale = gt_case_real(spec, "scale");
    const bool has_time = gt_case_text(spec, "time") != NULL;
    if (out->is_complex) {
        GT_TRY(vectors_to_real_form(&out->v, out->n, error));
        GT_TRY(matrix_to_real_form(&out->file, !has_time, -gt_case_real(spec, "time"), error));
    }
    out->n = out->file.shape[1];
    out->nonzeros = out->file.nonzeros / out->members;
    double *values = out->file.data[GT_VALUES];
    for (int64_t i = 0; i < out->file.nonzeros; i++) values[i] *= scale;
    return round_to_dtype(gt_case_dtype(spec), values, out->file.nonzeros,
                          gt_case_text(spec, "matrix"), error);
}

gt_status matrix_open(gt_problem *problem, gt_error *error) {
    const gt_case *spec = problem->spec;
    const bool is_file = gt_case_is_file(spec, "matrix");
    matrix_source *out = problem->state = calloc(1, sizeof *out);
    if (!out) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    out->members = gt_case_text(spec, "batch") ? gt_case_int(spec, "batch") : 1;
    out->is_batch = out->members > 1;
    if (is_file) {
        GT_TRY(read_file(spec, out, error));
        GT_TRY(is_stored_dense(gt_case_text(spec, "matrix"), &out->is_dense, error));
        out->n = out->file.shape[1];
    } else {
        const int64_t n = gt_case_int(spec, "n"), asked = gt_case_int(spec, "per_row");
        out->is_dense = gt_case_is(spec, "matrix", "dense");
        out->n = n;
        out->nonzeros = n * (out->is_dense || asked > n ? n : asked);
    }
    if (gt_case_text(spec, "v")) GT_TRY(read_vectors(spec, "v", out->n, false, &out->v, error));
    out->is_complex =
        gt_dtype_is_complex(out->file.dtype) || out->v.is_complex || gt_case_text(spec, "time");
    if (out->is_complex)
        GT_TRY(real_form_needs_file(spec, out->v.is_complex ? "a complex v" : "time", error));
    if (is_file) GT_TRY(scale_file(spec, out, error));
    csr_note_size(out->n, out->nonzeros, &problem->features);
    return GT_OK;
}

void matrix_release(gt_problem *problem) {
    matrix_source *source = problem->state;
    if (!source) return;
    gt_matrix_market_free(&source->file);
    free(source->v.values);
    free(source);
}

gt_status matrix_layout(const gt_case *spec, const matrix_source *source, gt_format format,
                        gt_operand *out, gt_error *error) {
    const int64_t n = source->n;
    if (source->nonzeros > INT32_MAX)
        return GT_FAIL(error, GT_INVALID,
                       "n=%" PRId64 ": the matrix would have %" PRId64
                       " nonzeros, and indices have 32 bits",
                       n, source->nonzeros);
    if (source->is_batch && format == GT_CSR)
        return GT_FAIL(error, GT_INVALID, "held=csr is for one matrix, and a batch is dense");
    if (source->is_batch) {
        *out = gt_dense(gt_case_dtype(spec), GT_HOST, 3, (int64_t[]){source->members, n, n}, NULL);
        return GT_OK;
    }
    *out = format == GT_CSR
               ? gt_csr(gt_case_dtype(spec), GT_HOST, n, n, source->nonzeros, NULL, NULL, NULL)
               : gt_dense(gt_case_dtype(spec), GT_HOST, 2, (int64_t[]){n, n}, NULL);
    return GT_OK;
}

/* Stores the entry that is number `at` in CSR order. A batch's rows are counted through all its
 * members. */
static void put(const gt_operand *a, int64_t at, int64_t row, int32_t column, double value) {
    if (a->format == GT_CSR) ((int32_t *)a->data[GT_COLUMNS])[at] = column;
    gt_real_put(a->data[GT_VALUES], gt_dtype_is_single(a->dtype),
                a->format == GT_CSR ? at : row * a->shape[1] + column, value);
}

/* Adds columns, drawn without repeats, to the `count` that are there, in order. */
static void draw_columns(uint64_t key, int64_t n, int count, int wanted, int32_t *columns) {
    for (; count < wanted; count++) {
        int32_t column =
            (int32_t)((gt_random_bits(key, (uint64_t)count) >> 32U) * (uint64_t)(n - count) >> 32U);
        int place = 0;
        for (; place < count && columns[place] <= column; place++) column++;
        memmove(columns + place + 1, columns + place, (size_t)(count - place) * sizeof *columns);
        columns[place] = column;
    }
}

/* Entries are uniform in (0, 1). A Markov generator's diagonal then makes each row sum to zero. */
static void draw_sparse_row(const gt_operand *a, int64_t row, int length, bool markov, double scale,
                            uint64_t key) {
    int32_t columns[LONGEST_ROW];
    memset(columns, 0, (size_t)length * sizeof *columns);
    const int32_t own_column = (int32_t)(row % a->shape[1]);
    columns[0] = own_column;
    draw_columns(gt_random_bits(key, 0), a->shape[1], markov, length, columns);
    double sum = 0;
    int diagonal = 0;
    for (int j = 0; j < length; j++) {
        const double value = scale * fabs(gt_random_uniform(key, (uint64_t)j + 1));
        put(a, row * length + j, row, columns[j], value);
        if (columns[j] == own_column)
            diagonal = j;
        else
            sum += value;
    }
    if (markov) put(a, row * length + diagonal, row, own_column, -sum);
}

void matrix_fill(const gt_case *spec, const matrix_source *source, uint64_t seed, int round,
                 const gt_operand *a) {
    const int64_t n = source->n, rows = source->members * n, length = source->nonzeros / n;
    const int32_t *starts = source->file.data[GT_ROW_STARTS],
                  *columns = source->file.data[GT_COLUMNS];
    const double *values = source->file.data[GT_VALUES], scale = gt_case_real(spec, "scale");
    const bool markov = gt_case_is(spec, "matrix", "markov");
    const size_t row_bytes = (size_t)n * gt_dtype_size(a->dtype);
    const uint64_t key = gt_random_bits(seed, (uint64_t)round);
#pragma omp parallel for if (rows > 256)
    for (int64_t row = 0; row < rows; row++) {
        const uint64_t own = gt_random_bits(key, (uint64_t)row);
        if (a->format == GT_CSR)
            ((int32_t *)a->data[GT_ROW_STARTS])[row] =
                starts ? starts[row] : (int32_t)(row * length);
        else
            memset((char *)a->data[GT_VALUES] + (size_t)row * row_bytes, 0, row_bytes);
        if (starts) {
            for (int32_t i = starts[row]; i < starts[row + 1]; i++)
                put(a, i, row, columns[i], (round ? 0.75 : 1) * values[i]);
        } else if (source->is_dense) {
            /* So that its eigenvalues fill a disc of radius `scale`, whatever n is. */
            for (int32_t j = 0; j < n; j++)
                put(a, row * n + j, row, j,
                    scale / sqrt((double)n) * gt_random_normal(own, (uint64_t)j));
        } else {
            draw_sparse_row(a, row, (int)length, markov, scale, own);
        }
    }
    if (a->format == GT_CSR) ((int32_t *)a->data[GT_ROW_STARTS])[n] = (int32_t)source->nonzeros;
}
