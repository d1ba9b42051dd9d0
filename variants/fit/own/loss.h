/* A user's loss, compiled for the host and loaded. */
#pragma once

#include "kernels/fit/own/interface.h"

#include <gputune/status.h>

typedef struct own_loss {
    char *path; /* absolute */
    const own_plain *plain;
    const own_host *host;
    void *libraries[2];
} own_loss;

/* A file that does not compile is GT_INVALID, with the compiler's message. `out` starts zeroed, and
 * needs closing even after a failure. */
gt_status own_loss_open(const char *path, own_loss *out, gt_error *error);
void own_loss_close(own_loss *loss);

/* The numbers of each fit: the parameters, their standard errors, and the loss. */
static inline int own_loss_numbers(const own_loss *loss) { return 2 * loss->plain->parameters + 1; }
