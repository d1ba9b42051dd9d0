#include <gputune/compile.h>

#include "harness/library/compile/cache.h"
#include "harness/library/compile/compile_log.h"
#include "harness/library/compile/includes.h"
#include "harness/library/core/candidate.h"

#include <ctype.h>
#include <cuda_runtime_api.h>
#include <errno.h>
#include <fcntl.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* All that a compilation depends on. Its bytes are hashed, so what is unused stays zero. */
typedef struct recipe {
    char options[GT_MAX_PARAMS + 1][136];
    int count, compiler[2];
    digest source;
} recipe;

static gt_status checked(nvrtcResult code, gt_error *error) {
    return code == NVRTC_SUCCESS
               ? GT_OK
               : GT_FAIL(error, GT_FAILED, "NVRTC: %s", nvrtcGetErrorString(code));
}

static gt_status write_recipe(const gt_candidate *candidate, digest source, int capability,
                              recipe *out, gt_error *error) {
    memset(out, 0, sizeof *out);
    for (; out->count < variant_param_count(candidate->variant); out->count++) {
        const gt_param *param = &candidate->variant->params[out->count];
        char *option = out->options[out->count];
        snprintf(option, sizeof *out->options, "-D%s=%s", param->name,
                 param->values[candidate->choice[out->count]]);
        for (char *c = option + 2; *c != '='; c++)
            *c = isalnum((unsigned char)*c) ? (char)toupper((unsigned char)*c) : '_';
    }
    snprintf(out->options[out->count++], sizeof *out->options, "--gpu-architecture=sm_%d",
             capability);
    out->source = source;
    return checked(nvrtcVersion(&out->compiler[0], &out->compiler[1]), error);
}

/* The compiler's log on one line, from its first error on. */
static gt_status explain(nvrtcProgram program, gt_error *error) {
    size_t size = 0, used = 0;
    GT_TRY(checked(nvrtcGetProgramLogSize(program, &size), error));
    char *log = calloc(1, size + 1);
    if (!log) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    const gt_status status = checked(nvrtcGetProgramLog(program, log), error);
    const char *from = strstr(log, "error") ? strstr(log, "error") : log;
    while (from > log && from[-1] != '\n') from--;
    for (; *from; from++)
        if (!isspace((unsigned char)*from) || (from[1] && !isspace((unsigned char)from[1])))
            log[used++] = (char)(isspace((unsigned char)*from) ? ' ' : *from);
    if (status == GT_OK) gt_error_set(error, "it does not compile: %.*s", (int)used, log);
    free(log);
    return GT_FAILED;
}

static gt_status build(nvrtcProgram program, const recipe *how, void **cubin, size_t *bytes,
                       gt_error *error) {
    const char *options[GT_MAX_PARAMS + 1];
    for (int i = 0; i < how->count; i++) options[i] = how->options[i];
    if (nvrtcCompileProgram(program, how->count, options) != NVRTC_SUCCESS)
        return explain(program, error);
    GT_TRY(checked(nvrtcGetCUBINSize(program, bytes), error));
    *cubin = malloc(*bytes);
    return *cubin ? checked(nvrtcGetCUBIN(program, *cubin), error)
                  : GT_FAIL(error, GT_NO_MEMORY, "out of memory");
}

static gt_status log_hash(digest hash, gt_error *error) {
    const char *path = getenv(COMPILE_LOG_VARIABLE);
    if (!path) return GT_OK;
    const int log = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    const bool is_written = log >= 0 && dprintf(log, "%s\n", hash.hex) > 0;
    if (log >= 0 && close(log) == 0 && is_written) return GT_OK;
    return GT_FAIL(error, GT_FAILED, "cannot write " COMPILE_LOG_VARIABLE "=%s: %s", path,
                   strerror(errno));
}

static gt_status compile(const char *name, const char *source, const recipe *how, void **cubin,
                         size_t *bytes, gt_error *error) {
    nvrtcProgram program = NULL;
    GT_TRY(checked(nvrtcCreateProgram(&program, source, name, 0, NULL, NULL), error));
    const gt_status status = build(program, how, cubin, bytes, error);
    const nvrtcResult destroyed = nvrtcDestroyProgram(&program);
    return status == GT_OK ? checked(destroyed, error) : status;
}

gt_status gt_compile(const gt_candidate *candidate, const char *source, int capability,
                     void **cubin, gt_error *error) {
    source_hash before, after;
    recipe how;
    GT_TRY(includes_hash(source, &before, error));
    GT_TRY(log_hash(before.text, error));
    GT_TRY(write_recipe(candidate, before.text, capability, &how, error));
    const digest key = hash_bytes(&how, sizeof how);
    *cubin = before.is_complete ? cache_read(key) : NULL;
    if (*cubin) return GT_OK;

    size_t bytes = 0;
    gt_status status = compile(candidate->variant->name, source, &how, cubin, &bytes, error);
    /* The binary stands for the files that could not be found. */
    if (status == GT_OK && !before.is_complete) status = log_hash(hash_bytes(*cubin, bytes), error);
    if (status == GT_OK) status = includes_hash(source, &after, error);
    if (status != GT_OK) {
        free(*cubin);
        *cubin = NULL;
        return status;
    }
    /* A header that was edited meanwhile would put a new binary under the old key. */
    if (before.is_complete && strcmp(before.text.hex, after.text.hex) == 0)
        cache_write(key, *cubin, bytes);
    return GT_OK;
}

static gt_status free_cubin(void *cubin, gt_error *error) {
    (void)error;
    free(cubin);
    return GT_OK;
}

static gt_status unload(void *library, gt_error *error) {
    return gt_cuda_status(cudaLibraryUnload(library), "cudaLibraryUnload", error);
}

gt_status gt_plan_compile(gt_plan *plan, const char *source, const char *name, gt_kernel *out,
                          gt_error *error) {
    int device = 0, major = 0, minor = 0;
    GT_TRY_CUDA(cudaGetDevice(&device), error);
    GT_TRY_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device), error);
    GT_TRY_CUDA(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device), error);
    void *cubin = NULL;
    cudaLibrary_t library = NULL;
    GT_TRY(gt_compile(gt_plan_candidate(plan), source, 10 * major + minor, &cubin, error));
    GT_TRY(gt_plan_own(plan, cubin, free_cubin, error));
    GT_TRY_CUDA(cudaLibraryLoadData(&library, cubin, NULL, NULL, 0, NULL, NULL, 0), error);
    GT_TRY(gt_plan_own(plan, library, unload, error));
    const gt_status found =
        gt_cuda_status(cudaLibraryGetKernel(out, library, name), "cudaLibraryGetKernel", error);
    if (found != GT_OK)
        return GT_CONTEXT(error, found, "the source has no extern \"C\" kernel %s", name);
    /* This loads its code now, which would otherwise wait for the first launch. */
    return gt_cuda_status(cudaFuncGetAttributes(&(struct cudaFuncAttributes){0}, *out),
                          "loading the kernel", error);
}

static dim3 extent(const unsigned sizes[3]) {
    return (dim3){sizes[0] ? sizes[0] : 1, sizes[1] ? sizes[1] : 1, sizes[2] ? sizes[2] : 1};
}

gt_status gt_plan_launch(const gt_plan *plan, gt_kernel kernel, gt_launch shape, void **arguments,
                         gt_error *error) {
    return gt_cuda_status(cudaLaunchKernel(kernel, extent(shape.grid), extent(shape.block),
                                           arguments, shape.shared_bytes, gt_plan_stream(plan)),
                          "launching the kernel", error);
}
