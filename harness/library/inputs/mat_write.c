#include "harness/library/inputs/mat.h"

#include "harness/library/inputs/matio_library.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* An operand as MATLAB has it: a page's rows and columns first, and then the pages. */
typedef struct matlab_array {
    const matio_type *type;
    int rank;
    size_t shape[GT_MAX_RANK];
    size_t rows, columns, count; /* of a page; and of elements in all */
} matlab_array;

static matlab_array matlab_array_of(const gt_named_array *named) {
    const gt_operand *from = &named->array;
    const bool has_matrices = named->pages == GT_MATRIX_PAGES && from->rank >= 2;
    const gt_dtype number = from->dtype == GT_C128 || from->dtype == GT_F64 ? GT_F64
                            : gt_dtype_is_integer(from->dtype)              ? from->dtype
                                                                            : GT_F32;
    matlab_array out = {matio_types, from->rank < 2 ? 2 : from->rank, {1, 1}, 1, 1, 1};
    while (out.type->dtype != number) out.type++;
    for (int i = 0; i < from->rank; i++)
        out.count *= out.shape[i] = (size_t)from->shape[from->rank - 1 - i];
    if (has_matrices) {
        out.shape[0] = out.rows = (size_t)from->shape[from->rank - 2];
        out.shape[1] = out.columns = (size_t)from->shape[from->rank - 1];
    }
    return out;
}

/* Each page by columns; all the real parts, and then any imaginary ones. */
static void copy_elements(const gt_named_array *named, const matlab_array *to, char *out) {
    const gt_operand *from = &named->array;
    const size_t parts = gt_dtype_is_complex(from->dtype) ? 2 : 1,
                 size = gt_dtype_size(to->type->dtype), page = to->rows * to->columns;
    const bool is_unchanged = !named->is_index && gt_dtype_size(from->dtype) == parts * size;
    for (size_t i = 0; i < to->count; i++) {
        const size_t element = i - i % page + i % to->rows * to->columns + i % page / to->rows;
        for (size_t part = 0; part < parts; part++) {
            char *place = out + (part * to->count + i) * size;
            if (is_unchanged)
                memcpy(place, (char *)from->data[GT_VALUES] + (element * parts + part) * size,
                       size);
            else
                gt_element_put(place, to->type->dtype, 0,
                               gt_element_at(from->data[GT_VALUES], from->dtype, (int64_t)element) +
                                   named->is_index);
        }
    }
}

static gt_status cannot_write(gt_error *error) {
    const char *complaint = matio_take_complaint();
    return GT_FAIL(error, GT_FAILED, "matio cannot write it: %s",
                   complaint ? complaint : strerror(errno));
}

static gt_status add_variable(const matio *library, mat_t *file, const gt_named_array *named,
                              gt_error *error) {
    enum { MOST_BYTES = INT32_MAX - 1024 };
    matlab_array to = matlab_array_of(named);
    const bool is_complex = gt_dtype_is_complex(named->array.dtype);
    const size_t part_bytes = to.count * gt_dtype_size(to.type->dtype),
                 bytes = part_bytes * (is_complex ? 2 : 1);
    if (bytes > MOST_BYTES)
        return GT_FAIL(error, GT_INVALID,
                       "%s has %zu bytes, and a .mat file of version 5 holds under 2 GiB in an "
                       "array; write .npz",
                       named->name, bytes);
    char *data = malloc(bytes + 1);
    if (!data) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for %s", named->name);
    copy_elements(named, &to, data);
    mat_complex_split_t split = {data, data + part_bytes};
    matvar_t *v = library->Mat_VarCreate(named->name, to.type->class, to.type->type, to.rank,
                                         to.shape, is_complex ? (void *)&split : data,
                                         MAT_F_DONT_COPY_DATA | (is_complex ? MAT_F_COMPLEX : 0));
    const bool is_written = v && library->Mat_VarWrite(file, v, MAT_COMPRESSION_NONE) == 0;
    if (v) library->Mat_VarFree(v);
    free(data);
    return is_written ? GT_OK : cannot_write(error);
}

static gt_status write_draft(const char *path, const gt_named_array *arrays, int count,
                             gt_error *error) {
    matio library;
    GT_TRY(matio_load(&library, error));
    mat_t *file =
        library.Mat_CreateVer(path, "MATLAB 5.0 MAT-file, written by gputune", MAT_FT_MAT5);
    if (!file) return cannot_write(error);
    gt_status status = GT_OK;
    for (int i = 0; i < count && status == GT_OK; i++)
        status = add_variable(&library, file, &arrays[i], error);
    return library.Mat_Close(file) != 0 && status == GT_OK ? cannot_write(error) : status;
}

/* If a limit on memory or on a file's size has cut the draft short, it takes no further byte. */
static bool is_whole(int draft) {
    struct stat info;
    return fstat(draft, &info) == 0 && pwrite(draft, "", 1, info.st_size) == 1 &&
           ftruncate(draft, info.st_size) == 0;
}

static gt_status copy_draft(int draft, FILE *file, gt_error *error) {
    if (!is_whole(draft)) return GT_FAIL(error, GT_FAILED, "cannot write: %s", strerror(errno));
    char block[1 << 16];
    ssize_t got = 0;
    while ((got = read(draft, block, sizeof block)) > 0)
        if (fwrite(block, 1, (size_t)got, file) != (size_t)got) break;
    return got == 0 ? GT_OK : GT_FAIL(error, GT_FAILED, "cannot write: %s", strerror(errno));
}

/* matio wants a path, and does not notice a full disk. So it writes to a file in memory. */
gt_status mat_write(const gt_named_array *arrays, int count, FILE *file, gt_error *error) {
    const int draft = memfd_create("gputune.mat", MFD_CLOEXEC);
    if (draft < 0) return GT_FAIL(error, GT_FAILED, "cannot write: %s", strerror(errno));
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", draft);
    gt_status status = write_draft(path, arrays, count, error);
    if (status == GT_OK) status = copy_draft(draft, file, error);
    close(draft);
    return status;
}
