/* Sweeps as INI files. */
#pragma once

#include "harness/definitions/config/group.h"

/* Adds a group for each section. */
gt_status config_read(const gt_registry *registry, const char *path, groups *out, gt_error *error);
