#ifndef HARNESS_CORE_REGISTRY_H
#define HARNESS_CORE_REGISTRY_H

#include <gputune/registry.h>

#include "harness/core/hash.h"

/* Definitions added from now on that give no revision get this one. An empty one ends that. */
void registry_assume_revision(gt_registry *registry, digest revision);

#endif
