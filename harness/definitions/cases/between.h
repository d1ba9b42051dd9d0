/* Draws cases that lie between a table's entries, and are not among them. */
#pragma once

#include "harness/definitions/cases/cases.h"

/* Each operation gets a few, and then a share by its entries, until `out` has `wanted` or no more
 * can be found. `within` has a group for each operation, and `out` has its has_gpu set. Entries
 * with files are passed over. */
gt_status cases_between(json_t *document, size_t wanted, uint64_t seed, const groups *within,
                        cases *out, gt_error *error);
