/* Adds sizes between neighbours whose winners differ, so that a table comes to hold the crossovers.
 */
#pragma once

#include "harness/definitions/cases/cases.h"
#include "harness/store/results.h"

/* `results` has one for each case in `list` so far. A size that the operation refuses is passed
 * over. */
void refine_cases(cases *list, const case_results *results);
