/* A fixture: the case that a worker has open. It holds the inputs, their copies that candidates
 * work on (the arena), and the plans that exist. */
#pragma once

#include "harness/worker/device_check.h"
#include "harness/worker/sampler.h"

#include <gputune/registry.h>

/* An output that passed. */
typedef struct checked_output {
    int round;
    uint64_t output_hash;
    gt_verdict verdict;
} checked_output;

typedef struct fixture {
    const gt_registry *registry;
    gpu *card;
    gt_case *spec;
    char *label;
    inputs inputs;
    arena arena;
    sampler *samplers;
    size_t sampler_count;
    checked_output *checked;
    size_t checked_count;
    device_check on_device;
    gt_findings findings;
} fixture;

/* Closes the case before. `words` are as in ASK_OPEN. A case that does not fit in memory gives
 * GT_NO_MEMORY. */
gt_status fixture_open(fixture *b, const char *words, uint64_t seed, gt_error *error);
gt_status fixture_close(fixture *b, gt_error *error);

/* Opens the NVTX ranges of the operation, the case and a candidate, which may be NULL. */
void fixture_show(const fixture *b, const char *candidate);

gt_status fixture_load(fixture *b, int round, gt_error *error);
gt_status fixture_create(fixture *b, const char *candidate, gt_error *error);
gt_status fixture_find(fixture *b, const char *candidate, sampler **out, gt_error *error);
plan_memory fixture_memory(const fixture *b, const gt_plan *plan);
gt_status fixture_drop(fixture *b, const char *candidate, plan_memory *out, gt_error *error);
gt_status fixture_check(fixture *b, gt_verdict *verdict, gt_error *error);

/* fixture_check after a sampler_run of `s`, unless the very same bits have passed before, or
 * they pass on the device. */
gt_status fixture_check_once(fixture *b, const sampler *s, gt_verdict *verdict, gt_error *error);

gt_status fixture_write(const fixture *b, const char *path, gt_error *error);
