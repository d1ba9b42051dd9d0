/* `gputune table --explain`. */
#pragma once

#include "harness/commands/command.h"

#include <jansson.h>

/* Says what the table in `document` picks for the case in the command's words, and why. */
gt_status explain_pick(const invocation *call, json_t *document, gt_error *error);
