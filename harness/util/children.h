/* Runs a job in copies of this process, so that its crash is not the program's. */
#pragma once

#include <stddef.h>

/* Zeroed memory that the children share with their parent; NULL if there is none. */
void *shared_alloc(size_t bytes);
void shared_free(void *memory, size_t bytes);

/* Returns once `count` children have each run the job, and stops them at `until` on the monotonic
 * clock, or at an interrupt. The job must use neither OpenMP nor CUDA. */
void children_run(int count, void (*job)(void *context), void *context, double until);

/* How many cores this process may use. */
int core_count(void);
