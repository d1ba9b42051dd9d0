#include <gputune/npy.h>

#include "harness/library/core/dtype.h"
#include "harness/library/inputs/npy_header.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct gt_npy {
    unsigned char *mapped;
    size_t bytes;
    npy_header header;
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
    return npy_header_parse(file->mapped, file->bytes, &file->header, error);
}

gt_status gt_npy_open(const char *path, gt_npy **out, gt_error *error) {
    gt_npy *file = calloc(1, sizeof *file + strlen(path) + 1);
    if (!file) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    memcpy(file->path, path, strlen(path) + 1);
    const gt_status status = map_file(file, error);
    if (status != GT_OK) {
        gt_npy_close(file);
        return GT_CONTEXT(error, status, "%s", path);
    }
    const npy_header *header = &file->header;
    const gt_dtype dtype = gt_dtype_is_integer(header->dtype) ? GT_F64
                           : header->size < sizeof(float)     ? GT_F32
                                                              : header->dtype;
    file->layout = gt_dense(dtype, GT_HOST, header->rank, header->shape, NULL);
    *out = file;
    return GT_OK;
}

void gt_npy_close(gt_npy *file) {
    if (file && file->mapped) munmap(file->mapped, file->bytes);
    free(file);
}

const gt_operand *gt_npy_layout(const gt_npy *file) { return &file->layout; }

gt_dtype gt_npy_dtype(const gt_npy *file) { return file->header.dtype; }

/* One stored number, aligned and in the host's byte order. */
typedef union number {
    uint64_t bits;
    float single;
    double twice;
} number;

static number load_number(const npy_header *header, const unsigned char *at, size_t size) {
    number value = {0};
    /* Constant sizes, so that the usual cases are plain loads. */
    if (size == 4)
        memcpy(&value, at, 4);
    else if (size == 8)
        memcpy(&value, at, 8);
    else
        memcpy(&value, at, size);
    if (header->big_endian) value.bits = __builtin_bswap64(value.bits) >> (64 - 8 * size);
    return value;
}

/* False if `to` cannot hold the number. Integers do not pass through a double, which lacks digits.
 */
static bool convert(number stored, gt_dtype from, gt_dtype to, void *out, int64_t i) {
    const double value = element_at(&stored, from, 0);
    if (!dtype_is_integer(to)) {
        element_put(out, to, i, value);
        return isfinite(element_at(out, to, i));
    }
    if (value != rint(value) || fabs(value) > 0x1p64) return false;
    const size_t size = gt_dtype_size(to);
    const bool is_signed = dtype_kind(to) == 'i';
    const __int128 whole = from == GT_U64   ? (__int128)stored.bits
                           : from == GT_I64 ? (int64_t)stored.bits
                                            : (__int128)value,
                   past_largest = (__int128)1 << (8 * size - is_signed);
    memcpy((char *)out + (size_t)i * size, &whole, size);
    return whole < past_largest && whole >= (is_signed ? -past_largest : 0);
}

/* Where element `index`, counting in C order, is stored. */
static int64_t position_of(const npy_header *header, int64_t index) {
    if (!header->fortran_order) return index;
    int64_t position = 0;
    for (int i = header->rank - 1; i >= 0; index /= header->shape[i--])
        position = position * header->shape[i] + index % header->shape[i];
    return position;
}

static gt_status refuse_element(const gt_npy *file, int64_t index, double value, gt_dtype dtype,
                                gt_error *error) {
    char place[96] = "";
    for (int i = 0, used = 0; i < file->layout.rank; i++)
        used += snprintf(place + used, sizeof place - (size_t)used, "%s%" PRId64, i ? ", " : "",
                         index / file->layout.strides[i] % file->layout.shape[i]);
    if (!isfinite(value))
        return GT_FAIL(error, GT_INVALID, "%s: element [%s] is %s", file->path, place,
                       isnan(value) ? "NaN" : "infinite");
    return GT_FAIL(error, GT_INVALID, "%s: element [%s] is %s %s", file->path, place,
                   !gt_dtype_is_integer(dtype) ? "too large for"
                   : value == rint(value)      ? "outside the range of"
                                               : "not whole, so it cannot be",
                   gt_dtype_name(dtype));
}

gt_status gt_npy_read(const gt_npy *file, int64_t first, int64_t count, gt_dtype dtype, void *out,
                      gt_error *error) {
    const npy_header *header = &file->header;
    const int stored_parts = gt_dtype_is_complex(header->dtype) ? 2 : 1,
              parts = gt_dtype_is_complex(dtype) ? 2 : 1;
    const size_t part_size = header->size / (size_t)stored_parts;
    const gt_dtype stored = header->dtype == GT_UNKNOWN_DTYPE ? dtype : header->dtype;
    if (header->dtype == GT_UNKNOWN_DTYPE && dtype != GT_E4M3 && dtype != GT_E5M2)
        return GT_FAIL(error, GT_INVALID,
                       "%s: it holds raw bytes, which may be e4m3 or e5m2, so it can be read only "
                       "as one of those; for %s, save it as float32",
                       file->path, gt_dtype_name(dtype));
    if (stored_parts > parts || gt_dtype_size(dtype) == 0)
        return GT_FAIL(error, GT_INVALID, "%s: its %s elements cannot be read as %s", file->path,
                       gt_dtype_name(stored), gt_dtype_name(dtype));
    if (first < 0 || count < 0 ||
        count > (int64_t)((file->bytes - header->data_offset) / header->size) - first)
        return GT_FAIL(error, GT_INVALID, "%s: there are not so many elements", file->path);
    for (int64_t i = 0; i < count; i++) {
        const unsigned char *element = file->mapped + header->data_offset +
                                       (size_t)position_of(header, first + i) * header->size;
        for (int part = 0; part < parts; part++) {
            const number value =
                part < stored_parts
                    ? load_number(header, element + (size_t)part * part_size, part_size)
                    : (number){0};
            if (!convert(value, stored, dtype, out, i * parts + part))
                return refuse_element(file, first + i, element_at(&value, stored, 0), dtype, error);
        }
    }
    return GT_OK;
}

gt_status gt_npy_write(const gt_operand *dense, FILE *file, gt_error *error) {
    if (dense->format != GT_DENSE || !gt_operand_is_packed(dense) ||
        gt_dtype_size(dense->dtype) == 0)
        return GT_FAIL(error, GT_INVALID, "a .npy file holds one packed dense array");
    /* The magic, the version, the length and the header together fill a multiple of 64 bytes. */
    enum { HEADER = 192 - 10 };
    char header[HEADER];
    int used = snprintf(header, HEADER, "{'descr': '<%c%zu', 'fortran_order': False, 'shape': (",
                        dtype_kind(dense->dtype), gt_dtype_size(dense->dtype));
    for (int i = 0; i < dense->rank; i++)
        used += snprintf(header + used, (size_t)(HEADER - used), "%" PRId64 ", ", dense->shape[i]);
    fprintf(file, "%s%c%c%c%c%s%-*s\n", NPY_MAGIC, 1, 0, HEADER, 0, header, HEADER - used - 1,
            "), }");
    const size_t bytes = gt_operand_bytes(dense);
    if (fwrite(dense->data[GT_VALUES], 1, bytes, file) != bytes)
        return GT_FAIL(error, GT_FAILED, "cannot write: %s", strerror(errno));
    return GT_OK;
}
