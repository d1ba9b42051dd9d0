/* The command line. */
#ifndef HARNESS_CLI_CLI_H
#define HARNESS_CLI_CLI_H

#include <gputune/registry.h>

/* Runs a command with the operations in `registry`, and returns the exit status. */
int cli_main(const gt_registry *registry, int argc, char **argv);

#endif
