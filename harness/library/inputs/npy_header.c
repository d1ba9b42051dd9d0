#include "harness/library/inputs/npy_header.h"

#include "harness/library/core/dtype.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC_BYTES = sizeof NPY_MAGIC - 1, LONGEST_DICTIONARY = 1 << 14 };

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

static gt_status parse_type(const char *value, npy_header *out, gt_error *error) {
    if (*value == '[')
        return GT_FAIL(error, GT_INVALID, "it holds records; save one plain array of numbers");
    if (*value != '\'' && *value != '"')
        return GT_FAIL(error, GT_INVALID, "the header has no 'descr'");
    const char *code = value + 1 + (value[1] && strchr("<>|=", value[1]));
    const size_t length = strcspn(code, "'\"");
    char *end = NULL;
    out->size = length > 1 && isdigit((unsigned char)code[1]) ? strtoul(code + 1, &end, 10) : 0;
    out->big_endian = value[1] == '>';
    /* The package ml_dtypes saves bfloat16 as V2, float8_e4m3fn as V1 and float8_e5m2 as f1. */
    if (end == code + length && out->size == 1 && strchr("Vf", code[0])) {
        out->dtype = code[0] == 'f' ? GT_E5M2 : GT_UNKNOWN_DTYPE;
        return GT_OK;
    }
    for (out->dtype = 0; end == code + length && gt_dtype_size(out->dtype); out->dtype++)
        if (dtype_kind(out->dtype) == code[0] && gt_dtype_size(out->dtype) == out->size)
            return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "its elements are '%.*s' in NumPy's code, which counts bytes; save them as "
                   "integers, float16, float32, float64, complex64 or complex128",
                   length < 16 ? (int)length : 16, code);
}

static gt_status parse_shape(const char *value, npy_header *out, gt_error *error) {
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

static gt_status check_length(const npy_header *header, size_t file_bytes, gt_error *error) {
    double promised = (double)header->size;
    for (int i = 0; i < header->rank; i++) promised *= (double)header->shape[i];
    const size_t held = file_bytes - header->data_offset;
    if (promised == 0) return GT_FAIL(error, GT_INVALID, "the array is empty");
    if (promised == (double)held) return GT_OK;
    return GT_FAIL(
        error, GT_INVALID, "%s: it holds %zu bytes of data, and its header promises %.0f",
        promised > (double)held ? "the file is truncated" : "something follows the array", held,
        promised);
}

gt_status npy_header_parse(const unsigned char *file, size_t file_bytes, npy_header *out,
                           gt_error *error) {
    *out = (npy_header){0};
    if (file_bytes >= 2 && memcmp(file, "PK", 2) == 0)
        return GT_FAIL(error, GT_INVALID, "it is a .npz archive; save each array with numpy.save");
    if (file_bytes >= 2 && memcmp(file, "\x1F\x8B", 2) == 0)
        return GT_FAIL(error, GT_INVALID, "it is gzipped; unpack it first");
    if (file_bytes < MAGIC_BYTES + 6 || memcmp(file, NPY_MAGIC, MAGIC_BYTES) != 0)
        return GT_FAIL(error, GT_INVALID, "not a NumPy .npy file");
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
    out->data_offset = start + length;

    GT_TRY(parse_type(value_of(dictionary, "descr"), out, error));
    GT_TRY(parse_shape(value_of(dictionary, "shape"), out, error));
    const char *order = value_of(dictionary, "fortran_order");
    out->fortran_order = strncmp(order, "True", 4) == 0;
    if (!out->fortran_order && strncmp(order, "False", 5) != 0)
        return GT_FAIL(error, GT_INVALID, "the header has no 'fortran_order'");
    return check_length(out, file_bytes, error);
}
