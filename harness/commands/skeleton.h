/* Writes a config to fill in, from the signature of a kernel or a function. */
#pragma once

#include <gputune/registry.h>

/* Writes NAME.ini beside NAME.cu, unless there is one. */
gt_status skeleton_write(const gt_registry *registry, const char *source, gt_error *error);
