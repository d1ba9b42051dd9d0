/* Reads a JSON tuning table, and finds what it advises for a case. */
#ifndef HARNESS_TABLE_LOOKUP_H
#define HARNESS_TABLE_LOOKUP_H

#include "harness/cases/cases.h"

typedef struct advice {
    char *device;       /* the table's */
    char *key;          /* of the nearest entry; NULL if none can serve */
    strings candidates; /* its winner, then its fallbacks */
} advice;

/* Choices such as dtype must match. Among those entries, the nearest has the least sum of |log
 * ratio| over numeric axes and features. `out` starts zeroed, and needs clearing even after a
 * failure. */
gt_status table_lookup(const char *path, const sweep_case *wanted, advice *out, gt_error *error);
void advice_clear(advice *found);

#endif
