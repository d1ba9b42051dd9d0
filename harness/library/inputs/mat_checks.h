/* What matio does not check, or would find only after it had filled the memory. */
#pragma once

#include "harness/library/inputs/matio_library.h"

/* Refuses a file of another format or version. Before version 7.3 it also refuses one that is
 * truncated, or that inflates past the limit. */
gt_status mat_check_file(const char *path, bool *is_hdf5, gt_error *error);

/* Before version 7.3: verifies the checksum of variable number `index`, if it is compressed. */
gt_status mat_check_variable(const char *path, int index, gt_error *error);

/* In version 7.3: refuses a sparse matrix whose entries pass the limit. */
gt_status mat_check_sparse(const matio *library, const char *path, const char *name,
                           gt_error *error);
