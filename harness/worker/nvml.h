/* The few NVML readings that a run records. The library is loaded at run time, and only read from.
 */
#pragma once

/* Whatever NVML does not give stays zero. */
typedef struct nvml {
    unsigned sm_mhz, max_sm_mhz, memory_mhz;
    unsigned long long throttle_reasons;

    void *device;
    int (*get_clock)(void *device, int clock, unsigned *mhz);
    int (*get_throttle_reasons)(void *device, unsigned long long *reasons);
    int (*get_energy)(void *device, unsigned long long *millijoules);
    int (*get_processes)(void *device, unsigned *count, void *processes);
    double read_at;
} nvml;

void nvml_open(nvml *out, const char *uuid);

/* Updates sm_mhz and throttle_reasons, unless they were read a moment ago. */
void nvml_refresh(nvml *state);

/* How many processes besides this one have a context on the card. */
int nvml_other_processes(const nvml *state);
