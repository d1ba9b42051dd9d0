#include "variants/common/batch_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

gt_status info_in_file(const char *source, gt_array_info *out, gt_error *error) {
    gt_array_file *file = NULL;
    GT_TRY(gt_array_file_open(source, &file, error));
    *out = *gt_array_file_info(file);
    gt_array_file_close(file);
    return GT_OK;
}

static gt_status refuse_shape(const batch_file *file, const char *fault, const char *wanted,
                              gt_error *error) {
    return GT_FAIL(error, GT_INVALID, "%s: its shape is %s, %sand it must be %s", file->source,
                   file->info.shape_text, fault, wanted);
}

/* The first `used` dimensions that are not singletons make a page, and the rest count the pages. */
static void take_pages(batch_file *file, int64_t n, int used) {
    file->held = (batch){file->info.floating_dtype, (int)n, 1};
    for (int i = used; i < file->info.squeezed_rank; i++)
        file->held.count *= file->page_shape[file->page_rank++] = file->info.squeezed[i];
}

static gt_status matlab_matrices(batch_file *file, gt_error *error) {
    const gt_array_info *info = &file->info;
    const int64_t n = info->squeezed[0];
    const bool has_squares = info->squeezed_rank >= 2 && n == info->squeezed[1] && n <= INT32_MAX,
               has_scalars = info->shape[0] == 1 && info->shape[1] == 1;
    if (has_squares && has_scalars)
        return refuse_shape(file, "so its pages could be 1 x 1 or larger, ",
                            "(n, n, pages) or (1, 1, pages)", error);
    if (!has_squares && !has_scalars)
        return refuse_shape(file, "", "(n, n, pages), for square matrices with the pages last",
                            error);
    take_pages(file, has_squares ? n : 1, has_squares ? 2 : 0);
    return GT_OK;
}

static gt_status matlab_vectors(batch_file *file, int n, gt_error *error) {
    const gt_array_info *info = &file->info;
    char wanted[96];
    snprintf(wanted, sizeof wanted, "(%d, 1, pages) or (%d, pages), to match the matrices", n, n);
    const bool fits =
        n > 1 ? info->squeezed[0] == n
              : info->squeezed_rank <= 1 || (info->shape[0] == 1 && info->shape[1] == 1);
    if (!fits) return refuse_shape(file, "", wanted, error);
    if (info->squeezed_rank > 2 && info->shape[0] > 1 && info->shape[1] > 1)
        return refuse_shape(file, "so each page could be a matrix or several vectors, ", wanted,
                            error);
    take_pages(file, n, n > 1);
    return GT_OK;
}

/* `member_rank` is 2 for matrices, and 1 for vectors, which may also be columns. */
static gt_status numpy_members(batch_file *file, int member_rank, const char *wanted,
                               gt_error *error) {
    const int64_t *shape = file->info.shape;
    const int rank = file->info.rank - (member_rank == 1 && file->info.rank == 3 && shape[2] == 1);
    if (rank < member_rank || rank > member_rank + 1 || shape[rank - 1] > INT32_MAX ||
        shape[rank - 1] != shape[rank - member_rank])
        return refuse_shape(file, "", wanted, error);
    file->held =
        (batch){file->info.floating_dtype, (int)shape[rank - 1], rank > member_rank ? shape[0] : 1};
    return GT_OK;
}

gt_status matrices_in_file(const char *source, const char *numpy_shape, batch_file *out,
                           gt_error *error) {
    *out = (batch_file){.source = source};
    GT_TRY(info_in_file(source, &out->info, error));
    return out->info.is_matlab ? matlab_matrices(out, error)
                               : numpy_members(out, 2, numpy_shape, error);
}

gt_status vectors_in_file(const char *source, const char *numpy_shape, int n, batch_file *out,
                          gt_error *error) {
    *out = (batch_file){.source = source};
    GT_TRY(info_in_file(source, &out->info, error));
    return out->info.is_matlab ? matlab_vectors(out, n, error)
                               : numpy_members(out, 1, numpy_shape, error);
}

gt_status batches_must_pair(const batch_file *first, const batch_file *other, gt_error *error) {
    if (other->held.n != first->held.n || other->held.count != first->held.count)
        return GT_FAIL(error, GT_INVALID,
                       "%s has batch=%" PRId64 " and n=%d, but %s has batch=%" PRId64
                       " and n=%d; their shapes are %s and %s",
                       other->source, other->held.count, other->held.n, first->source,
                       first->held.count, first->held.n, other->info.shape_text,
                       first->info.shape_text);
    if (first->page_rank > 1 && other->page_rank > 1 &&
        memcmp(first->page_shape, other->page_shape, sizeof first->page_shape) != 0)
        return GT_FAIL(
            error, GT_INVALID,
            "%s: its shape is %s, and its pages must be laid out as those of %s, which is %s",
            other->source, other->info.shape_text, first->source, first->info.shape_text);
    return GT_OK;
}

gt_status adopt_size(gt_case *spec, const char *source, const char *axis, int64_t value,
                     gt_error *error) {
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, value);
    if (gt_case_set_default(spec, axis, text, error) != GT_OK)
        return GT_CONTEXT(error, GT_INVALID, "%s", source);
    if (gt_case_int(spec, axis) == value) return GT_OK;
    return GT_FAIL(error, GT_INVALID, "%s has %s=%s, not %s; leave %s out", source, axis, text,
                   gt_case_text(spec, axis), axis);
}

gt_dtype wider_dtype(gt_dtype a, gt_dtype b) {
    const gt_dtype widest[2][2] = {{GT_F64, GT_F32}, {GT_C128, GT_C64}};
    return widest[gt_dtype_is_complex(a) || gt_dtype_is_complex(b)]
                 [gt_dtype_is_single(a) && gt_dtype_is_single(b)];
}

static gt_pages pages_of(const gt_operand *layout) {
    return layout->rank == 3 && layout->shape[1] > 1 ? GT_MATRIX_PAGES : GT_VECTOR_PAGES;
}

static gt_status scan(gt_array_file *file, const gt_operand *layout, gt_error *error) {
    enum { PIECE = 1024 };
    double scratch[2 * PIECE];
    const int64_t total = layout->shape[0] * layout->strides[0];
    for (int64_t first = 0; first < total; first += PIECE)
        GT_TRY(gt_array_file_read(file, pages_of(layout), first,
                                  total - first < PIECE ? total - first : PIECE, layout->dtype,
                                  scratch, error));
    return GT_OK;
}

typedef struct open_files {
    gt_array_file *of[GT_MAX_OPERANDS];
} open_files;

gt_status batch_files_open(gt_problem *problem, int count, gt_error *error) {
    const gt_port *ports = gt_case_op(problem->spec)->ports;
    open_files *files = problem->state = calloc(1, sizeof *files);
    if (!files) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    for (int i = 0; i < count; i++) {
        GT_TRY(
            gt_array_file_open(gt_case_text(problem->spec, ports[i].name), &files->of[i], error));
        GT_TRY(scan(files->of[i], &problem->operands[i], error));
    }
    return GT_OK;
}

void batch_files_close(gt_problem *problem) {
    open_files *files = problem->state;
    for (int i = 0; files && i < GT_MAX_OPERANDS; i++) gt_array_file_close(files->of[i]);
    free(files);
}

gt_array_file *batch_file_of(const gt_problem *problem, int operand) {
    const open_files *files = problem->state;
    return files ? files->of[operand] : NULL;
}

member_naming member_naming_of(const gt_problem *problem) {
    const gt_array_file *file = batch_file_of(problem, 0);
    return file && gt_array_file_info(file)->is_matlab ? (member_naming){"page", 1}
                                                       : (member_naming){"member", 0};
}

gt_status batch_file_load(gt_array_file *file, const gt_operand *into, int64_t shift,
                          gt_error *error) {
    const int64_t total = into->shape[0] * into->strides[0], moved = shift * into->strides[0];
    GT_TRY(gt_array_file_read(file, pages_of(into), 0, total - moved, into->dtype,
                              member(into, shift), error));
    return gt_array_file_read(file, pages_of(into), total - moved, moved, into->dtype,
                              member(into, 0), error);
}
