/* The case that a worker has open: its inputs, its arena, and the plans that are alive. */
#ifndef HARNESS_WORKER_BENCH_H
#define HARNESS_WORKER_BENCH_H

#include "harness/worker/sampler.h"

#include <gputune/registry.h>

typedef struct bench {
    const gt_registry *registry;
    gpu *card;
    gt_case *spec;
    inputs inputs;
    arena stage;
    sampler *samplers;
    size_t sampler_count;
} bench;

/* Closes the case before. `words` are as in ASK_OPEN. A case that does not fit in memory gives
 * GT_NO_MEMORY. */
gt_status bench_open(bench *b, const char *words, uint64_t seed, gt_error *error);
gt_status bench_close(bench *b, gt_error *error);

gt_status bench_load(bench *b, int round, size_t free_bytes[2], gt_error *error);
gt_status bench_create(bench *b, const char *candidate, gt_error *error);
gt_status bench_find(bench *b, const char *candidate, sampler **out, gt_error *error);
gt_status bench_drop(bench *b, const char *candidate, plan_memory *out, gt_error *error);
gt_status bench_check(bench *b, gt_verdict *verdict, gt_error *error);
gt_status bench_write(const bench *b, const char *path, gt_error *error);

#endif
