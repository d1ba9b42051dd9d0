#include "harness/library/inputs/npy_header.h"

#include "harness/library/core/dtype.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NPY_MAGIC "\x93NUMPY"

/* The dictionary follows the magic, the version, and a length of two or four bytes. */
enum {
    MAGIC_BYTES = sizeof NPY_MAGIC - 1,
    LONGEST_DICTIONARY = NPY_LONGEST_HEADER - MAGIC_BYTES - 6
};

static const char *skip_spaces(const char *text) { return text + strspn(text, " \t\r\n"); }

/* Where the value of a quoted key starts; "" if there is no such key. */
static const char *value_of(const char *dictionary, const char *key) {
    const char *found = strstr(dictionary, key);
    if (!found || found == dictionary || !strchr("'\"", found[-1]) ||
        found[strlen(key)] != found[-1])
        return "";
    found = skip_spaces(found + strlen(key) + 1);
    return *found == ':' ? skip_spaces(found + 1) : "";
}

static gt_status parse_type(const char *value, stored_array *out, gt_error *error) {
    if (*value == '[')
        return GT_FAIL(error, GT_INVALID, "it holds records; save one plain array of numbers");
    if (*value != '\'' && *value != '"')
        return GT_FAIL(error, GT_INVALID, "the header has no 'descr'");
    const char *code = value + 1 + (value[1] && strchr("<>|=", value[1]));
    const size_t length = strcspn(code, "'\"");
    char *end = NULL;
    const size_t size =
        length > 1 && isdigit((unsigned char)code[1]) ? strtoul(code + 1, &end, 10) : 0;
    out->big_endian = value[1] == '>';
    out->is_complex = code[0] == 'c';
    out->is_boolean = code[0] == 'b';
    out->step = size;
    /* The package ml_dtypes saves bfloat16 as V2, float8_e4m3fn as V1 and float8_e5m2 as f1. A
     * Boolean, b1, is a byte of 0 or 1. */
    if (end == code + length && size == 1 && strchr("Vfb", code[0])) {
        out->number = code[0] == 'f' ? GT_E5M2 : code[0] == 'b' ? GT_U8 : GT_UNKNOWN_DTYPE;
        return GT_OK;
    }
    for (gt_dtype dtype = 0; end == code + length && gt_dtype_size(dtype); dtype++) {
        out->number = dtype == GT_C64 ? GT_F32 : dtype == GT_C128 ? GT_F64 : dtype;
        if (dtype_kind(dtype) == code[0] && gt_dtype_size(dtype) == size) return GT_OK;
    }
    if (code[0] == 'O')
        return GT_FAIL(error, GT_INVALID,
                       "its elements are 'O': pickled Python objects, which are never loaded. Save "
                       "a plain array of numbers, or a sparse matrix with scipy.sparse.save_npz");
    return GT_FAIL(error, GT_INVALID,
                   "its elements are '%.*s' in NumPy's code, which counts bytes; save them as "
                   "integers, float16, float32, float64, complex64 or complex128",
                   length < 16 ? (int)length : 16, code);
}

static gt_status parse_shape(const char *value, stored_array *out, gt_error *error) {
    if (*value != '(') return GT_FAIL(error, GT_INVALID, "the header has no 'shape'");
    for (const char *at = skip_spaces(value + 1); *at != ')'; at = skip_spaces(at + (*at == ','))) {
        if (!isdigit((unsigned char)*at))
            return GT_FAIL(error, GT_INVALID, "the shape in the header is not a list of sizes");
        if (out->rank == GT_MAX_RANK)
            return GT_FAIL(error, GT_INVALID, "it has more than %d dimensions", GT_MAX_RANK);
        char *end = NULL;
        out->shape[out->rank++] = strtoll(at, &end, 10);
        at = skip_spaces(end + (*end == 'L')); /* as Python 2 wrote it */
    }
    return GT_OK;
}

static gt_status check_length(const stored_array *array, size_t held, gt_error *error) {
    const double promised = stored_bytes(array);
    if (promised == (double)held) return GT_OK;
    return GT_FAIL(
        error, GT_INVALID, "%s: it holds %zu bytes of data, and its header promises %.0f",
        promised > (double)held ? "the file is truncated" : "something follows the array", held,
        promised);
}

gt_status npy_header_parse(const unsigned char *file, size_t file_bytes, stored_array *out,
                           size_t *data_offset, gt_error *error) {
    *out = (stored_array){0};
    if (file_bytes >= 2 && memcmp(file, "PK", 2) == 0)
        return GT_FAIL(error, GT_INVALID, "it is a .npz archive, so its name must end in .npz");
    if (file_bytes >= 2 && memcmp(file, "\x1F\x8B", 2) == 0)
        return GT_FAIL(error, GT_INVALID, "it is gzipped; unpack it first");
    if (file_bytes < MAGIC_BYTES + 6 || memcmp(file, NPY_MAGIC, MAGIC_BYTES) != 0)
        return GT_FAIL(error, GT_INVALID,
                       "not a NumPy .npy file; dense arrays are read from .npy, .npz and .mat");
    const int version = file[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return GT_FAIL(error, GT_INVALID, "it has .npy version %d, and gputune reads 1 to 3",
                       version);

    const size_t start = MAGIC_BYTES + (version == 1 ? 4 : 6);
    size_t length = 0;
    for (size_t i = start; i > MAGIC_BYTES + 2; i--) length = length << 8U | file[i - 1];
    if (length > file_bytes - start)
        return GT_FAIL(error, GT_INVALID, "the file is truncated: it ends inside its header");
    char dictionary[LONGEST_DICTIONARY] = "";
    memcpy(dictionary, file + start, length < sizeof dictionary ? length : sizeof dictionary - 1);
    *data_offset = start + length;

    GT_TRY(parse_shape(value_of(dictionary, "shape"), out, error));
    GT_TRY(parse_type(value_of(dictionary, "descr"), out, error));
    const char *order = value_of(dictionary, "fortran_order");
    out->fortran_order = strncmp(order, "True", 4) == 0;
    if (!out->fortran_order && strncmp(order, "False", 5) != 0)
        return GT_FAIL(error, GT_INVALID, "the header has no 'fortran_order'");
    return check_length(out, file_bytes - *data_offset, error);
}

void npy_point_at(const unsigned char *data, stored_array *array) {
    array->real = data;
    array->imaginary = array->is_complex ? data + array->step / 2 : NULL;
}

npy_header npy_header_for(const gt_operand *dense) {
    enum { DICTIONARY = NPY_HEADER_BYTES - MAGIC_BYTES - 4 };
    char text[DICTIONARY];
    int used = snprintf(text, DICTIONARY, "{'descr': '<%c%zu', 'fortran_order': False, 'shape': (",
                        dtype_kind(dense->dtype), gt_dtype_size(dense->dtype));
    for (int i = 0; i < dense->rank; i++)
        used +=
            snprintf(text + used, (size_t)(DICTIONARY - used), "%" PRId64 ", ", dense->shape[i]);
    used += snprintf(text + used, (size_t)(DICTIONARY - used), "), }");
    npy_header out = {NPY_MAGIC "\1"};
    char *dictionary = (char *)out.bytes + NPY_HEADER_BYTES - DICTIONARY;
    out.bytes[MAGIC_BYTES + 2] = DICTIONARY;
    memset(dictionary, ' ', DICTIONARY - 1);
    memcpy(dictionary, text, (size_t)used);
    dictionary[DICTIONARY - 1] = '\n';
    return out;
}
