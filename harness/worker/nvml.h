/* The few NVML readings that a run records. The library is loaded at run time, and only read from.
 */
#ifndef HARNESS_WORKER_NVML_H
#define HARNESS_WORKER_NVML_H

#include <stdbool.h>
#include <stdint.h>

/* Whatever NVML does not give stays zero or empty. */
typedef struct nvml {
    char driver[80];
    unsigned sm_mhz, max_sm_mhz, memory_mhz;
    unsigned long long throttle_reasons;

    void *device;
    int (*get_clock)(void *device, int clock, unsigned *mhz);
    int (*get_throttle_reasons)(void *device, unsigned long long *reasons);
    int (*get_energy)(void *device, unsigned long long *millijoules);
    double read_at;
} nvml;

void nvml_open(nvml *out, const char *uuid);

/* Updates sm_mhz and throttle_reasons, unless they are only a few milliseconds old. */
void nvml_refresh(nvml *state);

#endif
