#include "harness/library/compile/loader.h"

#if CUDART_VERSION >= 12080

static cudaError_t load(const void *cubin, loaded_code *out) {
    return cudaLibraryLoadData(out, cubin, NULL, NULL, 0, NULL, NULL, 0);
}

static cudaError_t find_kernel(loaded_code code, const char *name, gt_kernel *out) {
    return cudaLibraryGetKernel(out, code, name);
}

static cudaError_t find_variable(loaded_code code, const char *name, void **address,
                                 size_t *bytes) {
    return cudaLibraryGetGlobal(address, bytes, code, name);
}

static cudaError_t needs(gt_kernel kernel, gt_kernel_needs *out) {
    struct cudaFuncAttributes has = {0};
    const cudaError_t code = cudaFuncGetAttributes(&has, kernel);
    *out = (gt_kernel_needs){.registers = has.numRegs,
                             .shared_bytes = (int)has.sharedSizeBytes,
                             .stack_bytes = (int)has.localSizeBytes,
                             .most_threads = has.maxThreadsPerBlock};
    return code;
}

static cudaError_t name(gt_kernel kernel, const char **out) { return cudaFuncGetName(out, kernel); }

static cudaError_t allow_shared(gt_kernel kernel, int bytes) {
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}

static cudaError_t resident_blocks(gt_kernel kernel, int threads, size_t shared_bytes, int *out) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(out, kernel, threads, shared_bytes);
}

static cudaError_t launch(gt_kernel kernel, dim3 grid, dim3 block, void **arguments,
                          size_t shared_bytes, cudaStream_t stream) {
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

const loader runtime_loader = {.load = load,
                               .unload = cudaLibraryUnload,
                               .find_kernel = find_kernel,
                               .find_variable = find_variable,
                               .needs = needs,
                               .name = name,
                               .allow_shared = allow_shared,
                               .resident_blocks = resident_blocks,
                               .launch = launch};

#endif
