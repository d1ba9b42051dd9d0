#include <gputune/plugin.h>

#include "harness/library/core/registry.h"

#include <dlfcn.h>
#include <fenv.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define REBUILD "rebuild it with the headers of gputune " GT_VERSION

void *library_open(const char *path) {
    fenv_t mode;
    const bool is_known = fegetenv(&mode) == 0;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (is_known) fesetenv(&mode);
    return library;
}

static gt_status open_plugin(const char *path, const gt_plugin **out, gt_error *error) {
    char local[PATH_MAX + 2];
    snprintf(local, sizeof local, "%s%s", strchr(path, '/') ? "" : "./", path);
    /* The registry keeps pointers into it, so it is never closed. */
    void *library = library_open(local);
    const char *cause = library ? "" : dlerror();
    /* One for another release asks for another soname, or for functions that this one lacks. */
    if (strstr(cause, "libgputune.so.") || strstr(cause, "undefined symbol: gt_"))
        return GT_FAIL(error, GT_INVALID, "it was built for another release (%s); " REBUILD, cause);
    if (!library) return GT_FAIL(error, GT_INVALID, "cannot load it: %s", cause);
    *out = dlsym(library, "gt_plugin_entry");
    if (!*out)
        return GT_FAIL(error, GT_INVALID, "it is not a gputune plugin: it lacks GT_PLUGIN(add)");
    if ((*out)->interface != GT_PLUGIN_INTERFACE)
        return GT_FAIL(error, GT_INVALID, "it was built for plugin interface %d, not %d; " REBUILD,
                       (*out)->interface, GT_PLUGIN_INTERFACE);
    return GT_OK;
}

gt_status registry_load_library(gt_registry *registry, const char *path, gt_error *error) {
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
