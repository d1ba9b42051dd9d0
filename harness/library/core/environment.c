#include "harness/library/core/environment.h"

#include "harness/library/core/cpu_name.h"
#include "harness/library/core/registry.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* These change what the libraries compute, or only how their work is scheduled. */
static const struct {
    const char *name;
    bool is_scheduling;
} variables[] = {
    {"NVIDIA_TF32_OVERRIDE", false},
    {"CUBLAS_EMULATE_SINGLE_PRECISION", false},
    {"CUBLAS_EMULATE_DOUBLE_PRECISION", false},
    {"CUBLAS_EMULATION_STRATEGY", false},
    {"CUBLAS_WORKSPACE_CONFIG", false},
    {"CUDA_LAUNCH_BLOCKING", true},
    {"CUDA_DEVICE_MAX_CONNECTIONS", true},
    {"CUDA_FORCE_PTX_JIT", false},
    {"OPENBLAS_CORETYPE", false},
    {"OPENBLAS_NUM_THREADS", true},
    {"OMP_WAIT_POLICY", true},
    {"OMP_PROC_BIND", true},
};

void environment_note(environment *machine, bool matters, const char *name, const char *format,
                      ...) {
    if (machine->fact_count == MOST_FACTS) return;
    environment_fact *added = &machine->facts[machine->fact_count++];
    *added = (environment_fact){.matters = matters};
    snprintf(added->name, sizeof added->name, "%s", name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(added->value, sizeof added->value, format, arguments);
    va_end(arguments);
}

/* CUDA gives only the version of its interface. It stays empty without NVML. */
static void read_driver_release(char *release, unsigned size) {
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_NODELETE);
    if (!library) return;
    int (*start)(void) = dlsym(library, "nvmlInit_v2"),
        (*stop)(void) = dlsym(library, "nvmlShutdown");
    int (*get)(char *, unsigned) = dlsym(library, "nvmlSystemGetDriverVersion");
    if (start && stop && get && start() == 0) {
        const int code = get(release, size);
        if (stop() != 0 || code != 0) release[0] = '\0';
    }
    dlclose(library);
}

gt_status device_limits_read(device_limits *out, gt_error *error) {
    int device = 0, major = 0, minor = 0;
    GT_TRY_CUDA(cudaGetDevice(&device), error);
    GT_TRY_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device), error);
    GT_TRY_CUDA(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device), error);
    GT_TRY_CUDA(
        cudaDeviceGetAttribute(&out->multiprocessors, cudaDevAttrMultiProcessorCount, device),
        error);
    GT_TRY_CUDA(
        cudaDeviceGetAttribute(&out->shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
        error);
    out->capability = 10 * major + minor;
    return GT_OK;
}

static gt_status note_gpu(environment *into, gt_error *error) {
    int device = 0, driver = 0, toolkit = 0;
    struct cudaDeviceProp properties;
    char release[80] = "";
    GT_TRY_CUDA(cudaGetDevice(&device), error);
    GT_TRY_CUDA(cudaGetDeviceProperties(&properties, device), error);
    GT_TRY_CUDA(cudaDriverGetVersion(&driver), error);
    GT_TRY_CUDA(cudaRuntimeGetVersion(&toolkit), error);
    read_driver_release(release, sizeof release);
    snprintf(into->device, sizeof into->device, "%s", properties.name);
    environment_note(into, true, "gpu", "%s", properties.name);
    environment_note(into, true, "compute_capability", "%d.%d", properties.major, properties.minor);
    environment_note(into, true, "multiprocessors", "%d", properties.multiProcessorCount);
    environment_note(into, true, "driver", "%s%s(CUDA %d.%d)", release, release[0] ? " " : "",
                     driver / 1000, driver % 1000 / 10);
    environment_note(into, true, "toolkit", "%d.%d", toolkit / 1000, toolkit % 1000 / 10);
    return device_limits_read(&into->limits, error);
}

gt_status environment_read(const gt_registry *registry, environment *out, gt_error *error) {
    int gpus = 0;
    char cpu[CPU_NAME_SIZE];
    cpu_name_read("/proc/cpuinfo", cpu);
    *out = (environment){.has_gpu = gt_cuda_status(cudaGetDeviceCount(&gpus), "", NULL) == GT_OK &&
                                    gpus > 0};
    snprintf(out->device, sizeof out->device, "%s", cpu);
    if (out->has_gpu) GT_TRY(note_gpu(out, error));
    for (const library_node *each = registry_libraries(registry); each; each = each->next)
        if (each->scope != GT_WITH_GPU || out->has_gpu)
            environment_note(out, each->scope != GT_WITHOUT_GPU || !out->has_gpu, each->name, "%s",
                             each->version);

    /* Cards of one model pool whatever hosts they are in, so the host counts only where it is the
     * device. */
    environment_note(out, !out->has_gpu, "cpu", "%s", cpu);
    environment_note(out, !out->has_gpu, "threads", "%d", omp_get_max_threads());
    out->facts[out->fact_count - 1].is_scheduling = true;
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *value = getenv(variables[i].name);
        if (!value) continue;
        environment_note(out, true, variables[i].name, "%s", value);
        out->facts[out->fact_count - 1].is_scheduling = variables[i].is_scheduling;
    }
    return GT_OK;
}
