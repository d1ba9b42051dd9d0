/* The one link from the engine to variants/, which defines this. */
#ifndef HARNESS_CORE_BUILTINS_H
#define HARNESS_CORE_BUILTINS_H

#include <gputune/registry.h>

gt_status register_builtins(gt_registry *registry, gt_error *error);

#endif
