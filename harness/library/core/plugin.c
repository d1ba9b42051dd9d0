#include <gputune/plugin.h>

#include "harness/library/core/registry.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static gt_status find_entry(const char *path, int binding, const gt_plugin **out, gt_error *error) {
    /* The registry keeps pointers into it, so it is never closed. */
    void *library = dlopen(path, binding | RTLD_LOCAL);
    if (!library) return GT_FAIL(error, GT_INVALID, "cannot load it: %s", dlerror());
    *out = dlsym(library, "gt_plugin_entry");
    if (!*out)
        return GT_FAIL(error, GT_INVALID, "it is not a gputune plugin: it lacks GT_PLUGIN(add)");
    if ((*out)->interface != GT_PLUGIN_INTERFACE)
        return GT_FAIL(error, GT_INVALID,
                       "it was built for plugin interface %d, and gputune " GT_VERSION
                       " has interface %d; rebuild it with these headers",
                       (*out)->interface, GT_PLUGIN_INTERFACE);
    return GT_OK;
}

static gt_status open_plugin(const char *path, const gt_plugin **out, gt_error *error) {
    char local[PATH_MAX + 2];
    snprintf(local, sizeof local, "%s%s", strchr(path, '/') ? "" : "./", path);
    const gt_status status = find_entry(local, RTLD_NOW, out, error);
    /* One from a later release may call functions that this lacks. Its version says more than their
     * names. */
    if (status != GT_OK && !*out) (void)find_entry(local, RTLD_LAZY, out, error);
    return status;
}

gt_status gt_registry_load_plugin(gt_registry *registry, const char *path, gt_error *error) {
    const gt_plugin *entry = NULL;
    digest revision;
    GT_TRY(hash_file(path, &revision, error));
    gt_status status = open_plugin(path, &entry, error);
    if (status == GT_OK) {
        gt_error_set(error, "it failed, and gave no reason");
        registry_assume_revision(registry, revision);
        status = entry->add(registry, error);
        registry_assume_revision(registry, (digest){""});
    }
    return status == GT_OK ? GT_OK : GT_CONTEXT(error, status, "%s", path);
}
