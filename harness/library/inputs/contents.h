/* What a format's reader gives of one array. Messages do not name the file. */
#pragma once

#include "harness/library/inputs/source.h"
#include "harness/library/inputs/stored.h"

typedef struct array_contents {
    stored_array array; /* of a sparse matrix, only the shape and the type */
    bool is_sparse;
    gt_operand csr; /* a sparse matrix's data */
    void *owner;    /* of a dense array's data */
    void (*release)(void *owner);
} array_contents;

/* Without `with_data` it need read only headers. `out` starts zeroed, and needs clearing even after
 * a failure. */
typedef gt_status array_reader(const array_source *from, bool with_data, array_contents *out,
                               gt_error *error);

/* npy.c defines this one. The others are in npz.h and mat.h. */
array_reader npy_read;

void contents_clear(array_contents *contents);
