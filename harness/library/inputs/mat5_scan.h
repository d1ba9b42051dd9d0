/* What matio does not check of a file's header and, before version 7.3, of its variables' tags and
 * checksums. */
#pragma once

#include <gputune/status.h>
#include <stdbool.h>

/* Refuses a file of another format or version. Before version 7.3 it also refuses one that is
 * truncated, or that inflates past the limit. */
gt_status mat_check_file(const char *path, bool *is_hdf5, gt_error *error);

/* Before version 7.3: verifies the checksum of variable number `index`, if it is compressed. */
gt_status mat_check_variable(const char *path, int index, gt_error *error);
