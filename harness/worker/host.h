/* The CPU and its memory. */
#ifndef HARNESS_WORKER_HOST_H
#define HARNESS_WORKER_HOST_H

#include <stddef.h>

void host_cpu_name(char *name, size_t size);

/* What can be allocated without swapping, or being killed for passing a container's limit. */
size_t host_free_bytes(void);

/* Drops the bytes from the CPU's caches. It does nothing on a CPU that has no quick way to. */
void host_evict(const void *memory, size_t bytes);

#endif
