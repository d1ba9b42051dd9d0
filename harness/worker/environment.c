#include "harness/worker/environment.h"

#include "harness/util/alloc.h"
#include "harness/util/build_id.h"
#include "harness/util/hash.h"
#include "harness/worker/host.h"

#include <cblas.h>
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <omp.h>
#include <stdarg.h>
#include <stdlib.h>

/* These change what the libraries compute, or how fast. */
static const char *const variables[] = {
    "NVIDIA_TF32_OVERRIDE",
    "CUBLAS_EMULATE_SINGLE_PRECISION",
    "CUBLAS_EMULATE_DOUBLE_PRECISION",
    "CUBLAS_EMULATION_STRATEGY",
    "CUBLAS_WORKSPACE_CONFIG",
    "CUDA_LAUNCH_BLOCKING",
    "CUDA_DEVICE_MAX_CONNECTIONS",
    "CUDA_FORCE_PTX_JIT",
    "OPENBLAS_CORETYPE",
    "OPENBLAS_NUM_THREADS",
    "OMP_WAIT_POLICY",
    "OMP_PROC_BIND",
    NULL,
};

typedef struct notes {
    environment *out;
    char *stack; /* the facts that make the fingerprint */
} notes;

static __attribute__((format(printf, 4, 5))) void note(notes *into, bool in_fingerprint,
                                                       const char *name, const char *format, ...) {
    if (into->out->fact_count == MOST_FACTS) return;
    fact *added = &into->out->facts[into->out->fact_count++];
    snprintf(added->name, sizeof added->name, "%s", name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(added->value, sizeof added->value, format, arguments);
    va_end(arguments);
    if (in_fingerprint) xappend(&into->stack, "%s=%s\n", name, added->value);
}

static gt_status note_gpu(notes *into, const gpu *card, gt_error *error) {
    int driver = 0, toolkit = 0, blas[3], sparse[3], solver[3];
    GT_TRY_CUDA(cudaDriverGetVersion(&driver), error);
    GT_TRY_CUDA(cudaRuntimeGetVersion(&toolkit), error);
    const libraryPropertyType parts[] = {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL};
    for (int i = 0; i < 3; i++)
        if (cublasGetProperty(parts[i], &blas[i]) != CUBLAS_STATUS_SUCCESS ||
            cusparseGetProperty(parts[i], &sparse[i]) != CUSPARSE_STATUS_SUCCESS ||
            cusolverGetProperty(parts[i], &solver[i]) != CUSOLVER_STATUS_SUCCESS)
            return GT_FAIL(error, GT_FAILED,
                           "cannot read the versions of cuBLAS, cuSPARSE and cuSOLVER");
    note(into, true, "gpu", "%s", card->properties.name);
    note(into, false, "gpu_uuid", "%s", card->uuid);
    note(into, true, "compute_capability", "%d.%d", card->properties.major, card->properties.minor);
    note(into, true, "multiprocessors", "%d", card->properties.multiProcessorCount);
    if (card->nvml.max_sm_mhz) note(into, false, "max_sm_mhz", "%u", card->nvml.max_sm_mhz);
    if (card->nvml.memory_mhz) note(into, false, "memory_mhz", "%u", card->nvml.memory_mhz);
    note(into, true, "driver", "%s%s(CUDA %d.%d)", card->nvml.driver,
         card->nvml.driver[0] ? " " : "", driver / 1000, driver % 1000 / 10);
    note(into, true, "toolkit", "%d.%d", toolkit / 1000, toolkit % 1000 / 10);
    note(into, true, "cublas", "%d.%d.%d", blas[0], blas[1], blas[2]);
    note(into, true, "cusparse", "%d.%d.%d", sparse[0], sparse[1], sparse[2]);
    note(into, true, "cusolver", "%d.%d.%d", solver[0], solver[1], solver[2]);
    return GT_OK;
}

gt_status environment_read(const gpu *card, environment *out, gt_error *error) {
    notes into = {out, NULL};
    char cpu[200];
    host_cpu_name(cpu, sizeof cpu);
    out->has_gpu = card->present;
    snprintf(out->device, sizeof out->device, "%s", card->present ? card->properties.name : cpu);
    snprintf(out->no_gpu, sizeof out->no_gpu, NO_GPU_REASON ": %.200s", card->absence.message);
    if (card->present) GT_TRY(note_gpu(&into, card, error));

    /* Cards of one model pool whatever hosts they are in, so the host counts only where it is the
     * device. */
    note(&into, !card->present, "cpu", "%s", cpu);
    note(&into, !card->present, "threads", "%d", omp_get_max_threads());
    note(&into, !card->present, "openblas", "%s", openblas_get_config());
    note(&into, false, "compiler", "%s", __VERSION__);
    note(&into, false, "build", "%s", build_id);
    for (const char *const *name = variables; *name; name++)
        if (getenv(*name)) note(&into, true, *name, "%s", getenv(*name));
    snprintf(out->fingerprint, sizeof out->fingerprint, "%s",
             hash_text(into.stack ? into.stack : "").hex);
    free(into.stack);
    return GT_OK;
}
