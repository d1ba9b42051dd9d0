/* The CPU and its memory. */
#pragma once

#include <stddef.h>

/* What malloc has handed out and not had back. */
size_t host_heap_bytes(void);

/* Where the kernel lets it, makes this the process that is killed when memory runs out. */
void host_volunteer_for_oom(void);

/* The least memory limit of a process's cgroups and their parents, or infinity. `membership` is its
 * /proc/PID/cgroup, and `root` is where the groups are mounted. */
double host_cgroup_limit(const char *membership, const char *root);

/* What can be allocated without swapping, or being killed for passing a job's or container's limit.
 */
size_t host_free_bytes(void);

/* The time of a fixed few microseconds of work, which shows how fast this core is at the moment. */
double host_pace(void);

/* Waits, for a moment at most, until the process's other threads are asleep. */
void host_await_idle_threads(void);

/* Drops the bytes from the CPU's caches. It does nothing on a CPU that has no quick way to. */
void host_evict(const void *memory, size_t bytes);
