/* Loads a compiled source into a plan, and finds and launches what is in it. */
#include "harness/library/compile/binary.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

struct gt_module {
    gt_stream stream;
    binary compiled;
    cudaLibrary_t library;
    char *names[]; /* the source's; ends with NULL */
};

static gt_status release(void *resource, gt_error *error) {
    gt_module *module = resource;
    const cudaError_t code = module->library ? cudaLibraryUnload(module->library) : cudaSuccess;
    for (char **name = module->names; *name; name++) free(*name);
    free(module->compiled.data);
    free(module);
    return gt_cuda_status(code, "cudaLibraryUnload", error);
}

static gt_status device_attribute(enum cudaDeviceAttr attribute, int *out, gt_error *error) {
    int device = 0;
    GT_TRY_CUDA(cudaGetDevice(&device), error);
    return gt_cuda_status(cudaDeviceGetAttribute(out, attribute, device), "cudaDeviceGetAttribute",
                          error);
}

/* CUDA loads code when it is first needed, so any call may find it unfit for the device. */
static gt_status loading_status(cudaError_t code, const char *what, gt_error *error) {
    const gt_status status = gt_cuda_status(code, what, error);
    if (code == cudaErrorSymbolNotFound)
        return GT_FAIL(error, status,
                       "%s is neither among the source's names nor extern \"C\" in it", what);
    if (code != cudaErrorNoKernelImageForDevice && code != cudaErrorInvalidDeviceFunction)
        return status;
    return GT_FAIL(error, GT_DECLINED, "it is compiled for another architecture than this GPU's");
}

gt_status gt_plan_compile_module(gt_plan *plan, const gt_source *source, gt_module **out,
                                 gt_error *error) {
    int major = 0, minor = 0;
    size_t count = 0;
    GT_TRY(device_attribute(cudaDevAttrComputeCapabilityMajor, &major, error));
    GT_TRY(device_attribute(cudaDevAttrComputeCapabilityMinor, &minor, error));
    while (source->names && source->names[count]) count++;
    gt_module *module = calloc(1, sizeof *module + (count + 1) * sizeof(char *));
    if (!module) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    GT_TRY(gt_plan_own(plan, module, release, error));
    module->stream = gt_plan_stream(plan);
    for (size_t i = 0; i < count; i++) {
        module->names[i] = strdup(source->names[i]);
        if (!module->names[i]) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    }
    GT_TRY(binary_compile(gt_plan_candidate(plan), source, 10 * major + minor, &module->compiled,
                          error));
    *out = module;
    return loading_status(
        cudaLibraryLoadData(&module->library, module->compiled.data, NULL, NULL, 0, NULL, NULL, 0),
        "loading the module", error);
}

/* A name that the source did not list can only be extern "C", which the linker leaves as it is. */
static const char *linker_name(const gt_module *module, const char *name) {
    const char *lowered = binary_names(module->compiled);
    for (char *const *each = module->names; *each; each++, lowered += strlen(lowered) + 1)
        if (strcmp(*each, name) == 0) return lowered;
    return name;
}

gt_status gt_module_kernel(const gt_module *module, const char *name, gt_kernel *out,
                           gt_error *error) {
    struct cudaFuncAttributes has;
    int most_shared = 0;
    GT_TRY(loading_status(cudaLibraryGetKernel(out, module->library, linker_name(module, name)),
                          name, error));
    /* This loads its code now, which would otherwise wait for the first launch. */
    GT_TRY(loading_status(cudaFuncGetAttributes(&has, *out), name, error));
    /* A launch gets only 48 KB unless its kernel has been allowed more. */
    GT_TRY(device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, &most_shared, error));
    return gt_cuda_status(cudaFuncSetAttribute(*out, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                               most_shared - (int)has.sharedSizeBytes),
                          "allowing shared memory", error);
}

gt_status gt_module_write(const gt_module *module, const char *name, const void *data, size_t bytes,
                          gt_error *error) {
    void *variable = NULL;
    size_t size = 0;
    GT_TRY(loading_status(
        cudaLibraryGetGlobal(&variable, &size, module->library, linker_name(module, name)), name,
        error));
    if (bytes > size)
        return GT_FAIL(error, GT_FAILED, "%s holds %zu bytes, and was given %zu", name, size,
                       bytes);
    return gt_cuda_status(cudaMemcpyAsync(variable, data, bytes, cudaMemcpyDefault, module->stream),
                          name, error);
}

gt_status gt_plan_compile(gt_plan *plan, const char *source, const char *name, gt_kernel *out,
                          gt_error *error) {
    gt_module *module = NULL;
    gt_source whole = {.text = source, .names = (const char *const[]){name, NULL}};
    gt_error why = {""};
    const gt_status status = gt_plan_compile_module(plan, &whole, &module, &why);
    if (status == GT_OK) return gt_module_kernel(module, name, out, error);
    /* C++ does not know an extern "C" kernel in a namespace by its bare name, and the linker does.
     */
    whole.names = NULL;
    if (strstr(why.message, "compile: __nv_name_map") && !strpbrk(name, "<:") &&
        gt_plan_compile_module(plan, &whole, &module, NULL) == GT_OK &&
        gt_module_kernel(module, name, out, NULL) == GT_OK)
        return GT_OK;
    return GT_FAIL(error, status, "%s", why.message);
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
