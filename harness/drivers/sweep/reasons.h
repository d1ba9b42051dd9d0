/* Says why a case that the database has seen is measured again. */
#pragma once

#include "harness/drivers/sweep/selection.h"

/* Gives text for free(), or NULL for a case that is simply new. */
gt_status reasons_describe(store *db, const environment *machine, const case_results *known,
                           const due_counts *why, char **out, gt_error *error);
