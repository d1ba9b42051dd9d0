/* Writes a config to fill in, from the signature of a kernel or a function. */
#pragma once

#include <gputune/registry.h>
#include <stdbool.h>

/* Whether the name is that of a CUDA source file, and not of a plugin to be made. */
bool names_a_source(const char *name);

/* Whether it is that of a file of C or C++, for which there is no skeleton. */
bool names_host_source(const char *name);

/* Writes NAME.ini beside NAME.cu, unless there is one. */
gt_status skeleton_write(const gt_registry *registry, const char *source, gt_error *error);
