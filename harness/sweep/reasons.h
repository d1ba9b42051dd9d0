/* Says why a case that the database has seen is measured again. */
#ifndef HARNESS_SWEEP_REASONS_H
#define HARNESS_SWEEP_REASONS_H

#include "harness/sweep/selection.h"

/* Gives text for free(), or NULL for a case that is simply new. */
gt_status reasons_describe(store *db, const gt_stack *machine, const case_results *known,
                           const motives *why, char **out, gt_error *error);

#endif
