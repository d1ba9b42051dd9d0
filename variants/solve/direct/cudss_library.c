#include "variants/solve/direct/cudss_library.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name;
    size_t offset;
} calls[] = {
    {"cudssGetProperty", offsetof(cudss, get_property)},
    {"cudssCreate", offsetof(cudss, create)},
    {"cudssDestroy", offsetof(cudss, destroy)},
    {"cudssSetStream", offsetof(cudss, set_stream)},
    {"cudssSetThreadingLayer", offsetof(cudss, set_threading)},
    {"cudssConfigCreate", offsetof(cudss, create_config)},
    {"cudssConfigDestroy", offsetof(cudss, destroy_config)},
    {"cudssConfigSet", offsetof(cudss, set_config)},
    {"cudssDataCreate", offsetof(cudss, create_data)},
    {"cudssDataDestroy", offsetof(cudss, destroy_data)},
    {"cudssDataGet", offsetof(cudss, get_data)},
    {"cudssMatrixCreateDn", offsetof(cudss, create_dense)},
    {"cudssMatrixCreateCsr", offsetof(cudss, create_csr)},
    {"cudssMatrixDestroy", offsetof(cudss, destroy_matrix)},
    {"cudssMatrixSetValues", offsetof(cudss, set_values)},
    {"cudssExecute", offsetof(cudss, execute)},
};

static void find_threading(const void *symbol, cudss *out) {
    Dl_info library;
    const char *slash = dladdr(symbol, &library) ? strrchr(library.dli_fname, '/') : NULL;
    if (slash)
        snprintf(out->threading, sizeof out->threading, "%.*s/libcudss_mtlayer_gomp.so.1",
                 (int)(slash - library.dli_fname), library.dli_fname);
    if (!slash || access(out->threading, R_OK) != 0) out->threading[0] = '\0';
}

gt_status cudss_load(cudss *out, gt_error *error) {
    void *library = dlopen("libcudss.so.1", RTLD_LAZY), *symbol = NULL;
    if (!library)
        return GT_FAIL(error, GT_DECLINED,
                       "it needs cuDSS 1 (%.200s): run `make cudss`, or with the Python package "
                       "`pip install nvidia-cudss-cu13`",
                       dlerror());
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        if (!(symbol = dlsym(library, calls[i].name)))
            return GT_FAIL(error, GT_DECLINED, "this cuDSS lacks %s", calls[i].name);
        memcpy((char *)out + calls[i].offset, &symbol, sizeof symbol);
    }
    find_threading(symbol, out);
    return GT_OK;
}

gt_status cudss_status(int code, const char *what, gt_error *error) {
    if (code == 0) return GT_OK;
    if (code == DSS_NOT_SUPPORTED)
        return GT_FAIL(error, GT_DECLINED, "cuDSS does not support these settings for %s", what);
    return GT_FAIL(error, code == DSS_OUT_OF_MEMORY ? GT_NO_MEMORY : GT_FAILED,
                   "cuDSS gave status %d for %s", code, what);
}

gt_status cudss_add_version(gt_registry *registry, gt_error *error) {
    static const libraryPropertyType parts[] = {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL};
    cudss found;
    int numbers[3];
    char version[48];
    if (cudss_load(&found, NULL) != GT_OK) return GT_OK;
    for (int i = 0; i < 3; i++)
        GT_TRY(cudss_status(found.get_property(parts[i], &numbers[i]), "its version", error));
    snprintf(version, sizeof version, "%d.%d.%d", numbers[0], numbers[1], numbers[2]);
    return gt_registry_add_library(registry, "cudss", version, GT_WITH_GPU, error);
}
