/* Plugins: shared libraries that add operations, or variants of built-in ones. */
#ifndef GPUTUNE_PLUGIN_H
#define GPUTUNE_PLUGIN_H

#include <gputune/registry.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Raised, with the library's soname, whenever a plugin has to be built again. */
#define GT_PLUGIN_INTERFACE 2

typedef struct gt_plugin {
    int interface; /* first in every version */
    gt_status (*add)(gt_registry *registry, gt_error *error);
} gt_plugin;

/* A plugin defines this once, as GT_PLUGIN(add); where `add` calls gt_registry_add_op and
 * gt_registry_add_variant. */
extern __attribute__((visibility("default"))) const gt_plugin gt_plugin_entry;
#define GT_PLUGIN(add) const gt_plugin gt_plugin_entry = {GT_PLUGIN_INTERFACE, (add)}

/* `path` is a shared library, or a config that defines operations or variants. It is not searched
 * for. A library's code stays loaded until the process ends. */
gt_status gt_registry_load_plugin(gt_registry *registry, const char *path, gt_error *error);

#ifdef __cplusplus
}
#endif
#endif
