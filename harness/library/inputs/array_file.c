#include <gputune/array_file.h>

#include "harness/library/inputs/mat.h"
#include "harness/library/inputs/npz.h"

#include <stdlib.h>
#include <string.h>

struct gt_array_file {
    gt_array_info info;
    array_contents contents;
    array_source source;
    char text[]; /* that named it */
};

bool gt_is_array_file(const char *source) { return source_parse(source).kind != OTHER_FILE; }

static gt_status in_file(const gt_array_file *file, gt_status status, gt_error *error) {
    return status == GT_OK ? GT_OK : GT_CONTEXT(error, status, "%s", file->text);
}

static gt_status read_contents(const array_source *from, bool with_data, array_contents *out,
                               gt_error *error) {
    array_reader *read = from->kind == MAT_FILE   ? mat_read
                         : from->kind == NPZ_FILE ? npz_read
                                                  : npy_read;
    GT_TRY(source_check_file(from, error));
    GT_TRY(read(from, with_data, out, error));
    if (stored_count(&out->array) > 0) return GT_OK;
    return GT_FAIL(error, GT_INVALID, "the array is empty: its shape is (%s)",
                   say_indices(out->array.shape, out->array.rank).text);
}

static gt_array_info info_of(const array_contents *contents) {
    const stored_array *array = &contents->array;
    gt_array_info info = {.is_matlab = array->is_matlab,
                          .is_sparse = contents->is_sparse,
                          .dtype = stored_dtype(array),
                          .floating_dtype = stored_floating_dtype(array),
                          .rank = array->rank};
    for (int i = 0; i < array->rank; i++) {
        info.shape[i] = array->shape[i];
        if (array->shape[i] != 1) info.squeezed[info.squeezed_rank++] = array->shape[i];
    }
    snprintf(info.shape_text, sizeof info.shape_text, "(%s)",
             say_indices(array->shape, array->rank).text);
    return info;
}

gt_status gt_array_file_open(const char *source, gt_array_file **out, gt_error *error) {
    gt_array_file *file = calloc(1, sizeof *file + strlen(source) + 1);
    if (!file) return GT_FAIL(error, GT_NO_MEMORY, "%s: out of memory", source);
    memcpy(file->text, source, strlen(source) + 1);
    file->source = source_parse(file->text);
    const gt_status status =
        in_file(file, read_contents(&file->source, false, &file->contents, error), error);
    if (status != GT_OK) {
        gt_array_file_close(file);
        return status;
    }
    file->info = info_of(&file->contents);
    *out = file;
    return GT_OK;
}

void gt_array_file_close(gt_array_file *file) {
    if (file) contents_clear(&file->contents);
    free(file);
}

const gt_array_info *gt_array_file_info(const gt_array_file *file) { return &file->info; }

/* The file is not held open, so what the caller was told of it must still be true. */
static gt_status load(const gt_array_file *file, array_contents *out, gt_error *error) {
    GT_TRY(read_contents(&file->source, true, out, error));
    const gt_array_info now = info_of(out), *then = &file->info;
    if (now.is_sparse == then->is_sparse && now.dtype == then->dtype &&
        memcmp(now.shape, then->shape, sizeof now.shape) == 0)
        return GT_OK;
    return GT_FAIL(error, GT_INVALID, "the file changed while it was being read");
}

/* Stores a sparse matrix by columns, with its zeros. */
static gt_status make_dense(array_contents *contents, gt_error *error) {
    const gt_operand *csr = &contents->csr;
    const int32_t *starts = csr->data[GT_ROW_STARTS], *columns = csr->data[GT_COLUMNS];
    const size_t size = gt_dtype_size(csr->dtype);
    stored_array *array = &contents->array;
    GT_TRY(source_check_bytes("as a dense matrix it takes", stored_count(array) * (double)size,
                              error));
    unsigned char *dense = calloc((size_t)stored_count(array), size);
    if (!dense) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the dense matrix");
    for (int64_t row = 0; row < csr->shape[0]; row++)
        for (int32_t i = starts[row]; i < starts[row + 1]; i++)
            memcpy(dense + (size_t)(columns[i] * csr->shape[0] + row) * size,
                   (const char *)csr->data[GT_VALUES] + (size_t)i * size, size);
    contents->owner = dense;
    contents->release = free;
    array->number = GT_F64;
    array->fortran_order = true;
    array->step = size;
    array->real = dense;
    array->imaginary = dense + sizeof(double);
    return GT_OK;
}

static gt_status load_dense(gt_array_file *file, gt_error *error) {
    array_contents loaded = {0};
    gt_status status = load(file, &loaded, error);
    if (status == GT_OK && loaded.is_sparse) status = make_dense(&loaded, error);
    contents_clear(status == GT_OK ? &file->contents : &loaded);
    if (status == GT_OK) file->contents = loaded;
    return status;
}

gt_status gt_array_file_read(gt_array_file *file, gt_pages pages, int64_t first, int64_t count,
                             gt_dtype dtype, void *out, gt_error *error) {
    if (!file->contents.array.real) GT_TRY(in_file(file, load_dense(file, error), error));
    return in_file(file, stored_read(&file->contents.array, pages, first, count, dtype, out, error),
                   error);
}

gt_status gt_array_file_read_sparse(const gt_array_file *file, gt_operand *out, gt_error *error) {
    array_contents loaded = {0};
    const gt_status status = file->info.is_sparse
                                 ? load(file, &loaded, error)
                                 : GT_FAIL(error, GT_INVALID, "it is not a sparse matrix");
    *out = (gt_operand){0};
    if (status == GT_OK) {
        *out = loaded.csr;
        loaded.csr = (gt_operand){0};
    }
    contents_clear(&loaded);
    return in_file(file, status, error);
}

gt_status gt_array_file_write(const gt_named_array *arrays, int count, const char *extension,
                              FILE *file, gt_error *error) {
    for (const gt_named_array *each = arrays; each < arrays + count; each++)
        if (each->array.format != GT_DENSE || !gt_operand_is_packed(&each->array) ||
            gt_dtype_size(each->array.dtype) == 0 ||
            (each->is_index && each->array.dtype != GT_I32))
            return GT_FAIL(error, GT_INVALID, "%s must be a packed dense array%s", each->name,
                           each->is_index ? " of i32" : "");
    if (strcmp(extension, ".mat") == 0) return mat_write(arrays, count, file, error);
    if (strcmp(extension, ".npz") == 0) return npz_write(arrays, count, file, error);
    return GT_FAIL(error, GT_INVALID, "named arrays go in .npz or .mat, not in '%s'", extension);
}
