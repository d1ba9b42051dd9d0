/* Finds and runs Nsight Systems. */
#pragma once

#include "harness/util/alloc.h"
#include "harness/util/cleanup_process.h"

#include <gputune/status.h>

/* It starts zeroed, and needs closing even after a failure. */
typedef struct nsys {
    char *program;
    char *scratch; /* for its raw trace, which can be hundreds of megabytes */
    cleanup_process cleaner;
} nsys;

/* `named` is the program, or NULL to look on PATH and then beside Nsight Compute. */
gt_status nsys_open(nsys *out, const char *named, gt_error *error);
void nsys_close(nsys *tool);

/* Runs `command`, which must start and stop the capture itself if there is a GPU. */
gt_status nsys_capture(const nsys *tool, const strings *command, bool has_gpu, double limit_s,
                       const char *trace_path, gt_error *error);

/* Gives, for free(), the path of the trace's SQLite export, which lasts until nsys_close. */
gt_status nsys_export(const nsys *tool, const char *trace_path, char **out, gt_error *error);
