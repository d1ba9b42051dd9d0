/* The HTML report: one file, with everything in it. */
#ifndef REPORTS_REPORT_H
#define REPORTS_REPORT_H

#include <gputune/status.h>

gt_status report_write(const char *database, const char *path, gt_error *error);

#endif
