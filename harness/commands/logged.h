/* `sweep matmul --log`: the cases of a program's cuBLASLt log, and what tuning would save it. */
#pragma once

#include "harness/commands/workload.h"
#include "harness/definitions/config/cublaslt_log.h"

/* Replaces the workload's one group with one for each of the log's products, in the same order.
 * Each also has the command line's axes. */
gt_status logged_read(const invocation *call, workload *work, logged_calls *out, gt_error *error);

/* Prints each product's calls times its best time in the database, against cuBLASLt's. */
gt_status logged_write_savings(const invocation *call, const workload *work,
                               const logged_calls *log, gt_error *error);
