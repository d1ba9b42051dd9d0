/* The HTML report: one file, with its style, script and chart library inside. */
#ifndef REPORTS_REPORT_H
#define REPORTS_REPORT_H

#include "harness/store/results.h"
#include "harness/util/output.h"

/* Takes an all_results. */
output_writer report_write;

#endif
