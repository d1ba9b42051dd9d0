/* The case that a worker has open: its inputs, its arena, and the plans that are alive. */
#ifndef HARNESS_WORKER_BENCH_H
#define HARNESS_WORKER_BENCH_H

#include "harness/worker/sampler.h"

#include <gputune/registry.h>

/* An output that passed. */
typedef struct judgement {
    int round;
    uint64_t output_hash;
    gt_verdict verdict;
} judgement;

typedef struct bench {
    const gt_registry *registry;
    gpu *card;
    gt_case *spec;
    char *label;
    inputs inputs;
    arena stage;
    sampler *samplers;
    size_t sampler_count;
    judgement *judgements;
    size_t judgement_count;
} bench;

/* Closes the case before. `words` are as in ASK_OPEN. A case that does not fit in memory gives
 * GT_NO_MEMORY. */
gt_status bench_open(bench *b, const char *words, uint64_t seed, gt_error *error);
gt_status bench_close(bench *b, gt_error *error);

/* Opens the NVTX ranges of the operation, the case and a candidate, which may be NULL. */
void bench_show(const bench *b, const char *candidate);

gt_status bench_load(bench *b, int round, gt_error *error);
gt_status bench_create(bench *b, const char *candidate, gt_error *error);
gt_status bench_find(bench *b, const char *candidate, sampler **out, gt_error *error);
plan_memory bench_memory(const bench *b, const gt_plan *plan);
gt_status bench_drop(bench *b, const char *candidate, plan_memory *out, gt_error *error);
gt_status bench_check(bench *b, gt_verdict *verdict, gt_error *error);

/* bench_check after a sampler_run of `s`, unless the very same bits have passed before. */
gt_status bench_check_once(bench *b, const sampler *s, gt_verdict *verdict, gt_error *error);

gt_status bench_write(const bench *b, const char *path, gt_error *error);

#endif
