/* The fingerprint of what a candidate compiles at run time, read from the worker's compile log. */
#pragma once

#include "harness/library/core/hash.h"
#include "harness/worker/process.h"

/* Makes the log, for the workers that start from now on. `*log` is a file descriptor. */
gt_status sources_open_log(int *log, gt_error *error);

/* Takes 0, and leaves 0. */
void sources_close_log(int *log);

/* After each request. `fingerprint` then covers the candidate's create and prepare. It stays empty
 * if they compile nothing, unless create failed, as it does when its source file is missing. With a
 * log of 0 it does nothing. */
gt_status sources_collect(int log, request_kind kind, answer got, const reply *said,
                          digest *fingerprint, gt_error *error);
