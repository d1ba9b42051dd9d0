/* What the plugin loader and the sweep need of a registry, beyond the public interface. */
#pragma once

#include <gputune/registry.h>

#include "harness/library/core/hash.h"
#include "harness/library/core/pool.h"

/* Definitions added from now on that give no revision get this one. An empty one ends that. */
void registry_assume_revision(gt_registry *registry, digest revision);

/* Names go into keys, patterns and command lines, where most characters have meanings. */
gt_status check_name(const char *name, gt_error *error);

/* Memory that lasts as long as the registry. */
pool *registry_pool(gt_registry *registry);

/* dlopen, which leaves the floating-point mode as it was. A library that is linked with -ffast-math
 * would have the whole thread flush tiny numbers to zero. */
void *library_open(const char *path);

/* gt_registry_load_plugin, for a shared library. */
gt_status registry_load_library(gt_registry *registry, const char *path, gt_error *error);

/* Whether gt_registry_add_op would refuse the name. */
bool registry_name_is_taken(const gt_registry *registry, const char *op);

/* Whether the name may mean another operation in a table or a database, since it was yielded. */
bool registry_name_is_shared(const gt_registry *registry, const char *op);

/* Whether a plugin added the variant. */
bool registry_is_from_plugin(const gt_registry *registry, const char *op, const char *variant);

/* What gt_registry_add_library was given, as a list. */
typedef struct library_node {
    char name[64], version[208];
    gt_scope scope;
    struct library_node *next;
} library_node;

const library_node *registry_libraries(const gt_registry *registry);
