#include <gputune/npy.h>

#include "harness/library/inputs/contents.h"
#include "harness/library/inputs/npy_header.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct gt_npy {
    unsigned char *mapped;
    size_t bytes;
    stored_array array;
    gt_operand layout;
    char path[];
};

static gt_status map_file(gt_npy *file, gt_error *error) {
    struct stat info;
    const int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return GT_FAIL(error, GT_INVALID, "cannot open it: %s", strerror(errno));
    const bool is_empty = fstat(descriptor, &info) != 0 || info.st_size == 0;
    void *mapped = is_empty
                       ? MAP_FAILED
                       : mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    const int cause = errno;
    close(descriptor);
    if (is_empty) return GT_FAIL(error, GT_INVALID, "the file is empty");
    if (mapped == MAP_FAILED)
        return GT_FAIL(error, GT_INVALID, "cannot read it: %s", strerror(cause));
    file->mapped = mapped;
    file->bytes = (size_t)info.st_size;
    size_t data_offset = 0;
    GT_TRY(npy_header_parse(file->mapped, file->bytes, &file->array, &data_offset, error));
    npy_point_at(file->mapped + data_offset, &file->array);
    return stored_count(&file->array) > 0 ? GT_OK
                                          : GT_FAIL(error, GT_INVALID, "the array is empty");
}

static gt_status open_npy(const char *path, gt_npy **out, gt_error *error) {
    gt_npy *file = calloc(1, sizeof *file + strlen(path) + 1);
    if (!file) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    memcpy(file->path, path, strlen(path) + 1);
    const gt_status status = map_file(file, error);
    if (status != GT_OK) {
        gt_npy_close(file);
        return status;
    }
    const stored_array *array = &file->array;
    file->layout = gt_dense(stored_floating_dtype(array), GT_HOST, array->rank, array->shape, NULL);
    *out = file;
    return GT_OK;
}

gt_status gt_npy_open(const char *path, gt_npy **out, gt_error *error) {
    const gt_status status = open_npy(path, out, error);
    return status == GT_OK ? GT_OK : GT_CONTEXT(error, status, "%s", path);
}

static void release(void *file) { gt_npy_close(file); }

gt_status npy_read(const array_source *from, bool with_data, array_contents *out, gt_error *error) {
    (void)with_data; /* the file is mapped, which costs nothing */
    gt_npy *file = NULL;
    GT_TRY(open_npy(from->path, &file, error));
    *out = (array_contents){.array = file->array, .owner = file, .release = release};
    return GT_OK;
}

void gt_npy_close(gt_npy *file) {
    if (file && file->mapped) munmap(file->mapped, file->bytes);
    free(file);
}

const gt_operand *gt_npy_layout(const gt_npy *file) { return &file->layout; }

gt_dtype gt_npy_dtype(const gt_npy *file) { return stored_dtype(&file->array); }

gt_status gt_npy_read(const gt_npy *file, int64_t first, int64_t count, gt_dtype dtype, void *out,
                      gt_error *error) {
    const gt_status status =
        stored_read(&file->array, GT_MATRIX_PAGES, first, count, dtype, out, error);
    return status == GT_OK ? GT_OK : GT_CONTEXT(error, status, "%s", file->path);
}

gt_status gt_npy_write(const gt_operand *dense, FILE *file, gt_error *error) {
    if (dense->format != GT_DENSE || !gt_operand_is_packed(dense) ||
        gt_dtype_size(dense->dtype) == 0)
        return GT_FAIL(error, GT_INVALID, "a .npy file holds one packed dense array");
    const npy_header header = npy_header_for(dense);
    const size_t bytes = gt_operand_bytes(dense);
    if (fwrite(header.bytes, 1, NPY_HEADER_BYTES, file) != NPY_HEADER_BYTES ||
        fwrite(dense->data[GT_VALUES], 1, bytes, file) != bytes)
        return GT_FAIL(error, GT_FAILED, "cannot write: %s", strerror(errno));
    return GT_OK;
}
