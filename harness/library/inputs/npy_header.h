/* The header of a .npy file: a magic string, a version, a length, and a Python dictionary. */
#pragma once

#include "harness/library/inputs/stored.h"

/* The most that is read of one; and the size of those that we write, a multiple of 64. */
enum { NPY_LONGEST_HEADER = 1 << 14, NPY_HEADER_BYTES = 192 };

/* Also makes sure that the file holds exactly the data that the header promises. A file that is
 * refused for its type, such as text, still gets its shape and the offset of its data. */
gt_status npy_header_parse(const unsigned char *file, size_t file_bytes, stored_array *out,
                           size_t *data_offset, gt_error *error);

/* Sets the pointers of an array whose header has been parsed. */
void npy_point_at(const unsigned char *data, stored_array *array);

typedef struct npy_header {
    unsigned char bytes[NPY_HEADER_BYTES];
} npy_header;
npy_header npy_header_for(const gt_operand *dense);
