#include "harness/worker/profiler.h"

#include "harness/library/core/hash.h"
#include "harness/util/alloc.h"
#include "harness/worker/ranges.h"

#include <cuda_profiler_api.h>
#include <stdlib.h>

const char *profiler_variable(void) {
    static const char *const names[] = {"NSYS_PROFILING_SESSION_ID",
                                        "NV_NSIGHT_INJECTION_PORT_BASE",
                                        "NV_SANITIZER_INJECTION_PORT_BASE",
                                        "CUDA_INJECTION64_PATH",
                                        "NVTX_INJECTION64_PATH",
                                        NULL};
    for (const char *const *name = names; *name; name++) {
        const char *value = getenv(*name);
        if (value && value[0]) return *name;
    }
    return NULL;
}

bool profiler_forbids_storing(void) {
    const char *name = profiler_variable();
    if (name)
        fprintf(stderr, "A profiler is attached (%s is set), so these times are not stored.\n",
                name);
    return name != NULL;
}

static void mark(char *text) {
    ranges_mark(text);
    free(text);
}

gt_status profiler_start(const environment *machine, const char *case_key, int64_t seed,
                         gt_error *error) {
    ranges_keep(0); /* a range that opened before the capture would be missing from it */
    if (machine->has_gpu) GT_TRY_CUDA(cudaProfilerStart(), error);
    mark(xformat(MARK_CASE "=%s", hash_text(case_key).hex));
    mark(xformat(MARK_SEED "=%lld", (long long)seed));
    mark(xformat(MARK_DEVICE "=%s", machine->device));
    mark(xformat(MARK_STACK "=%s", machine->fingerprint));
    for (const environment_fact *fact = machine->facts; fact < machine->facts + machine->fact_count;
         fact++)
        mark(xformat("%s%s=%s", fact->matters ? MARK_FACT : MARK_DETAIL, fact->name, fact->value));
    return GT_OK;
}

gt_status profiler_stop(const environment *machine, gt_error *error) {
    ranges_keep(0);
    if (machine->has_gpu) GT_TRY_CUDA(cudaProfilerStop(), error);
    return GT_OK;
}
