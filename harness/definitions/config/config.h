/* Sweeps as INI files. */
#ifndef HARNESS_DEFINITIONS_CONFIG_CONFIG_H
#define HARNESS_DEFINITIONS_CONFIG_CONFIG_H

#include "harness/definitions/config/group.h"

/* Adds a group for each section. */
gt_status config_read(const gt_registry *registry, const char *path, groups *out, gt_error *error);

#endif
