/* Parses a command's arguments, and writes its help. */
#pragma once

#include "harness/commands/command.h"

/* Options may come anywhere, as "--name value" or "--name=value". It moves the other words to the
 * front of `argv`. */
gt_status options_parse(invocation *call, int argc, char **argv, bool *wants_help, gt_error *error);

void options_write_help(const command *of);
