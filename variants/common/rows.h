/* The storage format and threads a row of our sparse kernels, as parameters. */
#pragma once

#include "kernels/sparse/rows.h"
#include "kernels/sparse/scan.h"
#include "variants/common/variant.h"

#define ROWS_PARAMS                                                                                \
    {"format", "CSR as it is, or sliced ELLPACK made in prepare", NAMES("csr", "ell")}, {          \
        "lanes", "threads that share a row", NAMES("1", "4", "16")                                 \
    }

typedef struct row_storage {
    sparse_rows rows;
    int64_t room, stored; /* entries, with any padding */
    scan_workspace scan;
} row_storage;

bool rows_allows(const gt_candidate *candidate);

/* Declines lanes that are far from the length of a row. */
gt_status rows_create(gt_plan *plan, const gt_operand *a, row_storage *out, gt_error *error);

/* Declines a format that would be mostly padding. */
gt_status rows_prepare(const gt_plan *plan, kernel_csr a, row_storage *storage, gt_error *error);
