/* Sweeps as INI files. */
#pragma once

#include "harness/definitions/config/group.h"

/* Adds a group for each section of cases. With none, each operation that the config defines or
 * extends has one, at its defaults. The registry must have those definitions already. */
gt_status config_read(const gt_registry *registry, const char *path, groups *out, gt_error *error);

/* The same for the sections whose `op` is one of these, which alone must be in the registry. */
gt_status config_read_only(const gt_registry *registry, const char *path, const strings *operations,
                           groups *out, gt_error *error);

/* Whether it is an ordinary file with an [operation] or a [variant] section. */
bool config_has_definitions(const char *path);
