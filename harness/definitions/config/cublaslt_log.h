/* The products that a program made, from the log that cuBLASLt writes with CUBLASLT_LOG_LEVEL. */
#pragma once

#include "harness/util/alloc.h"

#include <gputune/status.h>
#include <stdint.h>

/* One kind of call, and how often it was made. */
typedef struct logged_call {
    char *text; /* matmul's axes, as in "m=1 n=768 k=768 dtype=bf16"; or why it has none */
    bool is_product;
    int64_t count;
} logged_call;

typedef struct logged_calls {
    logged_call *items; /* in the order of their first calls */
    size_t count;
} logged_calls;

/* Passes over other lines, such as the program's own output. Refuses a log with no product that
 * matmul has. `out` starts zeroed, and needs clearing even after a failure. */
gt_status cublaslt_log_read(const char *path, logged_calls *out, gt_error *error);

void logged_calls_clear(logged_calls *list);
