/* The header of a .npy file: a magic string, a version, a length, and a Python dictionary. */
#pragma once

#include <gputune/operand.h>
#include <gputune/status.h>

#define NPY_MAGIC "\x93NUMPY"

typedef struct npy_header {
    gt_dtype dtype; /* unknown for raw single bytes, which may be e4m3 or e5m2 */
    size_t size;    /* of an element */
    bool big_endian, fortran_order;
    int rank;
    int64_t shape[GT_MAX_RANK];
    size_t data_offset;
} npy_header;

/* Also makes sure that the file holds exactly the data that the header promises. */
gt_status npy_header_parse(const unsigned char *file, size_t file_bytes, npy_header *out,
                           gt_error *error);
