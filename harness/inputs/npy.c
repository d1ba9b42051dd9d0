#include <gputune/npy.h>

#include <errno.h>
#include <inttypes.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
static const char *const type_codes[] = {
    [GT_F32] = "f4", [GT_F64] = "f8", [GT_C64] = "c8", [GT_C128] = "c16", [GT_I32] = "i4"};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "every CUDA host is little-endian");

gt_status gt_npy_write(const gt_operand *dense, FILE *file, gt_error *error) {
    if (dense->format != GT_DENSE || !gt_operand_is_packed(dense) ||
        gt_dtype_size(dense->dtype) == 0)
        return GT_FAIL(error, GT_INVALID, "a .npy file holds one packed dense array");
    /* The magic, the version, the length and the header together fill a multiple of 64 bytes. */
    enum { HEADER = 192 - 10 };
    char header[HEADER];
    int used = snprintf(header, HEADER, "{'descr': '<%s', 'fortran_order': False, 'shape': (",
                        type_codes[dense->dtype]);
    for (int i = 0; i < dense->rank; i++)
        used += snprintf(header + used, (size_t)(HEADER - used), "%" PRId64 ", ", dense->shape[i]);
    fprintf(file, "%s%c%c%c%c%s%-*s\n", magic, 1, 0, HEADER, 0, header, HEADER - used - 1, "), }");
    const size_t bytes = gt_operand_bytes(dense);
    if (fwrite(dense->data[GT_VALUES], 1, bytes, file) != bytes)
        return GT_FAIL(error, GT_FAILED, "cannot write: %s", strerror(errno));
    return GT_OK;
}
