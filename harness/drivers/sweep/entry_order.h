/* The order in which a case's candidates enter its race. An early good time shows what is hopeless,
 * and is all that a short budget may get. */
#pragma once

#include "harness/drivers/sweep/selection.h"

/* First go the leaders here, then those before a change and in the neighbouring cases. The rest go
 * by the operation's own guess at their promise, and one of each variant in turn, with the naive
 * ones last. A variant's trials must be next to each other. */
void order_by_promise(const selection *rules, trial_list *trials);
