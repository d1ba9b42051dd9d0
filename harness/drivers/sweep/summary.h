/* What a sweep prints for each case. */
#pragma once

#include "harness/store/results.h"

#include <stdio.h>

/* The winner and its gains, each variant's best candidate, the parameters that matter or are at an
 * edge, and why the others were not ok. */
void summary_write(FILE *file, const case_results *results, bool from_database);
