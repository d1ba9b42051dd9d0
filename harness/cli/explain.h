/* `gputune table --explain`. */
#ifndef HARNESS_CLI_EXPLAIN_H
#define HARNESS_CLI_EXPLAIN_H

#include "harness/cli/command.h"

#include <jansson.h>

/* Says what the table in `document` picks for the case in the command's words, and why. */
gt_status explain_pick(const invocation *call, json_t *document, gt_error *error);

#endif
