/* What a sweep prints for each case. */
#ifndef HARNESS_DRIVERS_SWEEP_SUMMARY_H
#define HARNESS_DRIVERS_SWEEP_SUMMARY_H

#include "harness/store/results.h"

#include <stdio.h>

/* The winner and its gains, each variant's best candidate, and why the others were not ok. */
void summary_write(FILE *file, const case_results *results, bool from_database);

#endif
