#ifndef HARNESS_CORE_REGISTRY_H
#define HARNESS_CORE_REGISTRY_H

#include <gputune/registry.h>

#include "harness/core/hash.h"

/* Definitions added from now on that give no revision get this one. An empty one ends that. */
void registry_assume_revision(gt_registry *registry, digest revision);

/* Whether a plugin added the variant. Internal: shared by the library and the program. */
bool gt_registry_is_from_plugin(const gt_registry *registry, const char *op, const char *variant);

#endif
