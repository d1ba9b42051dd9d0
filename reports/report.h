/* The HTML report: one file, with everything in it. */
#pragma once

#include <gputune/status.h>

gt_status report_write(const char *database, const char *path, gt_error *error);
