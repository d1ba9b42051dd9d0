/* A memcpy that several threads share, since one core copies far more slowly than PCIe does.
 *
 * They are not OpenMP's: that runtime ends the program if it cannot start a thread, and hangs in
 * the child of a process that has used it. These threads never call CUDA. */
#pragma once

#include "harness/library/core/resources.h"

typedef struct copy_threads copy_threads;

/* How many threads should share a copy of `bytes`, counting the caller's. It heeds the calling
 * thread's affinity and OMP_NUM_THREADS. */
int copy_threads_advised(size_t bytes);

/* Starts `count` - 1 threads, or as many as the system allows. They end when `owned` is unwound. */
gt_status copy_threads_create(resources *owned, int count, copy_threads **out, gt_error *error);

/* Wakes the threads for a copy that is about to come, while the caller waits for its data. */
void copy_threads_expect(copy_threads *threads, size_t bytes);

/* Returns once the copy is complete. The caller takes part, and never waits for a thread to wake,
 * so this also works in a forked child, which has none of them. One caller at a time. */
void copy_threads_copy(copy_threads *threads, void *to, const void *from, size_t bytes);
