/* The driver is opened at run time, since a machine with no GPU has none. Its error codes have the
 * same numbers as the runtime's. */
#include "harness/library/compile/loader.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#define CALLS(EACH)                                                                                \
    EACH(cuCtxGetCurrent)                                                                          \
    EACH(cuCtxGetDevice)                                                                           \
    EACH(cuLibraryLoadData)                                                                        \
    EACH(cuLibraryUnload)                                                                          \
    EACH(cuLibraryGetKernel)                                                                       \
    EACH(cuLibraryGetGlobal)                                                                       \
    EACH(cuKernelGetFunction)                                                                      \
    EACH(cuKernelSetAttribute)                                                                     \
    EACH(cuFuncGetAttribute)                                                                       \
    EACH(cuOccupancyMaxActiveBlocksPerMultiprocessor)                                              \
    EACH(cuLaunchKernel)

#define DECLARE(call) __typeof__(call) *(call);
static struct {
    bool is_whole;
    CALLS(DECLARE)
    CUresult (*cuKernelGetName)(const char **name, CUkernel kernel); /* from driver 12.3 */
} driver;

static void open_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!library) return;
    driver.is_whole = true;
#define FIND(call) driver.is_whole &= (driver.call = dlsym(library, #call)) != NULL;
    CALLS(FIND)
    driver.cuKernelGetName = dlsym(library, "cuKernelGetName");
}

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const cudaError_t failure = (cudaError_t)(call);                                           \
        if (failure != cudaSuccess) return failure;                                                \
    } while (0)

/* The runtime gives a thread its context when that is first needed, and the driver does not. */
static cudaError_t enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    CUcontext context = NULL;
    int device = 0;
    TRY(cudaGetDevice(&device));
    if (pthread_once(&once, open_driver) != 0 || !driver.is_whole)
        return cudaErrorInsufficientDriver;
    TRY(driver.cuCtxGetCurrent(&context));
    return context ? cudaSuccess : cudaSetDevice(device);
}

static cudaError_t load(const void *cubin, loaded_code *out) {
    TRY(enter());
    return (cudaError_t)driver.cuLibraryLoadData(out, cubin, NULL, NULL, 0, NULL, NULL, 0);
}

static cudaError_t unload(loaded_code code) { return (cudaError_t)driver.cuLibraryUnload(code); }

static cudaError_t find_kernel(loaded_code code, const char *name, gt_kernel *out) {
    TRY(enter());
    return (cudaError_t)driver.cuLibraryGetKernel(out, code, name);
}

static cudaError_t find_variable(loaded_code code, const char *name, void **address,
                                 size_t *bytes) {
    CUdeviceptr found = 0;
    TRY(enter());
    TRY(driver.cuLibraryGetGlobal(&found, bytes, code, name));
    memcpy(address, &found, sizeof *address);
    return cudaSuccess;
}

/* A kernel belongs to no context. Its function is the copy in the current one. */
static cudaError_t function_of(gt_kernel kernel, CUfunction *out) {
    TRY(enter());
    return (cudaError_t)driver.cuKernelGetFunction(out, kernel);
}

static cudaError_t needs(gt_kernel kernel, gt_kernel_needs *out) {
    CUfunction f = NULL;
    TRY(function_of(kernel, &f));
    TRY(driver.cuFuncGetAttribute(&out->registers, CU_FUNC_ATTRIBUTE_NUM_REGS, f));
    TRY(driver.cuFuncGetAttribute(&out->shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, f));
    TRY(driver.cuFuncGetAttribute(&out->stack_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, f));
    TRY(driver.cuFuncGetAttribute(&out->most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, f));
    return cudaSuccess;
}

static cudaError_t name(gt_kernel kernel, const char **out) {
    *out = NULL;
    TRY(enter());
    return driver.cuKernelGetName ? (cudaError_t)driver.cuKernelGetName(out, kernel) : cudaSuccess;
}

static cudaError_t allow_shared(gt_kernel kernel, int bytes) {
    CUdevice device = 0;
    TRY(enter());
    TRY(driver.cuCtxGetDevice(&device));
    return (cudaError_t)driver.cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                    bytes, kernel, device);
}

static cudaError_t resident_blocks(gt_kernel kernel, int threads, size_t shared_bytes, int *out) {
    CUfunction f = NULL;
    TRY(function_of(kernel, &f));
    return (cudaError_t)driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(out, f, threads,
                                                                           shared_bytes);
}

static cudaError_t launch(gt_kernel kernel, dim3 grid, dim3 block, void **arguments,
                          size_t shared_bytes, cudaStream_t stream) {
    TRY(enter());
    return (cudaError_t)driver.cuLaunchKernel((CUfunction)kernel, grid.x, grid.y, grid.z, block.x,
                                              block.y, block.z, (unsigned)shared_bytes, stream,
                                              arguments, NULL);
}

const loader driver_loader = {.load = load,
                              .unload = unload,
                              .find_kernel = find_kernel,
                              .find_variable = find_variable,
                              .needs = needs,
                              .name = name,
                              .allow_shared = allow_shared,
                              .resident_blocks = resident_blocks,
                              .launch = launch};
