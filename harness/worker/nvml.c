#include "harness/worker/nvml.h"

#include "harness/util/clock.h"

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

enum { NVML_OK = 0, CLOCK_SM = 1, CLOCK_MEMORY = 2 };

/* A reading costs more than a short kernel does. */
static const double FRESH_S = 0.02;

static unsigned clock_mhz(int (*get)(void *, int, unsigned *), void *device, int clock) {
    unsigned mhz = 0;
    return get && get(device, clock, &mhz) == NVML_OK ? mhz : 0;
}

void nvml_open(nvml *out, const char *uuid) {
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (!library) return;
    int (*init)(void) = dlsym(library, "nvmlInit_v2");
    int (*get_device)(const char *, void **) = dlsym(library, "nvmlDeviceGetHandleByUUID");
    if (!init || init() != NVML_OK) return;
    if (!get_device || get_device(uuid, &out->device) != NVML_OK) return;
    out->get_clock = dlsym(library, "nvmlDeviceGetClockInfo");
    out->get_throttle_reasons = dlsym(library, "nvmlDeviceGetCurrentClocksEventReasons");
    if (!out->get_throttle_reasons)
        out->get_throttle_reasons = dlsym(library, "nvmlDeviceGetCurrentClocksThrottleReasons");
    out->get_processes = dlsym(library, "nvmlDeviceGetComputeRunningProcesses_v3");
    out->get_energy = dlsym(library, "nvmlDeviceGetTotalEnergyConsumption");
    if (out->get_energy && out->get_energy(out->device, &(unsigned long long){0}) != NVML_OK)
        out->get_energy = NULL;
    out->max_sm_mhz = clock_mhz(dlsym(library, "nvmlDeviceGetMaxClockInfo"), out->device, CLOCK_SM);
    out->memory_mhz = clock_mhz(out->get_clock, out->device, CLOCK_MEMORY);
}

void nvml_refresh(nvml *state) {
    if (!state->get_clock || clock_now() - state->read_at < FRESH_S) return;
    state->sm_mhz = clock_mhz(state->get_clock, state->device, CLOCK_SM);
    if (!state->get_throttle_reasons ||
        state->get_throttle_reasons(state->device, &state->throttle_reasons) != NVML_OK)
        state->throttle_reasons = 0;
    state->read_at = clock_now();
}

int nvml_other_processes(const nvml *state) {
    enum { MOST = 256, WORDS_EACH = 4 }; /* room for any version of nvmlProcessInfo_t */
    uint64_t processes[MOST * WORDS_EACH];
    unsigned count = MOST;
    /* They are counted, since in a container NVML knows this one by another id. */
    return state->get_processes &&
                   state->get_processes(state->device, &count, processes) == NVML_OK && count > 1
               ? (int)count - 1
               : 0;
}
