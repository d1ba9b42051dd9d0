/* Loads a compiled source into a plan, and finds and launches what is in it. */
#include "harness/library/compile/binary.h"

#include "harness/library/compile/loader.h"
#include "harness/library/core/environment.h"

#include <stdlib.h>
#include <string.h>

struct gt_module {
    gt_stream stream;
    binary compiled;
    loaded_code library;
    char *names[]; /* the source's; ends with NULL */
};

static gt_status release(void *resource, gt_error *error) {
    gt_module *module = resource;
    const cudaError_t code = module->library ? LOADER.unload(module->library) : cudaSuccess;
    for (char **name = module->names; *name; name++) free(*name);
    free(module->compiled.data);
    free(module);
    return gt_cuda_status(code, "unloading the module", error);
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

gt_status module_load(gt_plan *plan, const char *const *names, binary *compiled, gt_module **out,
                      gt_error *error) {
    size_t count = 0;
    while (names && names[count]) count++;
    gt_module *module = calloc(1, sizeof *module + (count + 1) * sizeof(char *));
    if (!module) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    module->stream = gt_plan_stream(plan);
    module->compiled = *compiled;
    *compiled = (binary){0};
    GT_TRY(gt_plan_own(plan, module, release, error));
    for (size_t i = 0; i < count; i++) {
        module->names[i] = strdup(names[i]);
        if (!module->names[i]) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    }
    *out = module;
    return loading_status(LOADER.load(module->compiled.data, &module->library),
                          "loading the module", error);
}

gt_status gt_plan_compile_module(gt_plan *plan, const gt_source *source, gt_module **out,
                                 gt_error *error) {
    device_limits device;
    binary compiled;
    GT_TRY(device_limits_read(&device, error));
    GT_TRY(
        binary_compile(gt_plan_candidate(plan), source, device.capability, &compiled, NULL, error));
    const gt_status status = module_load(plan, source->names, &compiled, out, error);
    free(compiled.data);
    return status;
}

/* A name that the source did not list can only be extern "C", which the linker leaves as it is. */
static const char *linker_name(const gt_module *module, const char *name) {
    for (size_t i = 0; module->names[i]; i++)
        if (strcmp(module->names[i], name) == 0) return binary_text(module->compiled, i);
    return name;
}

gt_status gt_kernel_read_needs(gt_kernel kernel, gt_kernel_needs *out, gt_error *error) {
    return gt_cuda_status(LOADER.needs(kernel, out), "reading the kernel's attributes", error);
}

gt_status kernel_make_ready(gt_kernel kernel, const char *name, gt_error *error) {
    gt_kernel_needs needs;
    device_limits device;
    GT_TRY(loading_status(LOADER.needs(kernel, &needs), name, error));
    /* A launch gets only 48 KB unless its kernel has been allowed more. */
    GT_TRY(device_limits_read(&device, error));
    return gt_cuda_status(LOADER.allow_shared(kernel, device.shared_bytes - needs.shared_bytes),
                          "allowing shared memory", error);
}

gt_status gt_module_kernel(const gt_module *module, const char *name, gt_kernel *out,
                           gt_error *error) {
    GT_TRY(loading_status(LOADER.find_kernel(module->library, linker_name(module, name), out), name,
                          error));
    return kernel_make_ready(*out, name, error);
}

gt_status module_variable(const gt_module *module, const char *name, void **address, size_t *bytes,
                          gt_error *error) {
    return loading_status(
        LOADER.find_variable(module->library, linker_name(module, name), address, bytes), name,
        error);
}

gt_status gt_module_write(const gt_module *module, const char *name, const void *data, size_t bytes,
                          gt_error *error) {
    void *variable = NULL;
    size_t size = 0;
    GT_TRY(module_variable(module, name, &variable, &size, error));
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
    return gt_cuda_status(LOADER.launch(kernel, extent(shape.grid), extent(shape.block), arguments,
                                        shape.shared_bytes, gt_plan_stream(plan)),
                          "launching the kernel", error);
}
