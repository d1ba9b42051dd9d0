/* Checks large outputs where they lie, for an operation that has gt_op.expected. It saves copying
 * each candidate's outputs to the host. */
#pragma once

#include "harness/worker/arena.h"

/* It starts zeroed. */
typedef struct device_check {
    bool is_ready[ROUNDS];
    void *answers[ROUNDS][GT_MAX_OPERANDS]; /* on the device */
    gt_verdict passed[ROUNDS];              /* on the host, for its metrics and notes */
} device_check;

/* Call it after outputs of the arena's round have passed on the host. It stays unready where they
 * are small, of a type that it cannot compare, or too large to keep a copy of. */
gt_status device_check_prepare(device_check *self, const arena *operands, const gt_verdict *passed,
                               gt_error *error);

/* Sets *passes, and then the verdict. Outputs that do not pass here go to the operation's own
 * check, which says why. */
gt_status device_check_run(const device_check *self, const arena *operands, gt_verdict *verdict,
                           bool *passes, gt_error *error);

gt_status device_check_close(device_check *self, gt_error *error);
