/* Runs and times one plan on an arena. It knows nothing of races or of the database. */
#pragma once

#include "harness/worker/arena.h"
#include "harness/worker/protocol.h"

#include <gputune/plan.h>

typedef struct sampler {
    char name[GT_CANDIDATE_NAME_SIZE];
    gt_plan *plan;
    gpu *card;
    arena *arena;
    double last_run_s, last_prepare_s; /* 0 before the first */
    double fastest_run_s;
    double run_head_start_s, prepare_head_start_s; /* see timer.h */
    bool is_warm, is_prepare_probed;
    bool times_checks, was_queued_in_time; /* of the latest checked run */
    uint64_t output_hash; /* after sampler_run, where the outputs are on the device */
    bool is_leak_free;    /* a sample has leaked nothing, so it is watched no more */
} sampler;

/* Creates the plan. After a failure there may still be one to destroy. */
gt_status sampler_open(sampler *out, const gt_candidate *candidate, gpu *card, arena *operands,
                       gt_error *error);
gt_status sampler_prepare(sampler *s, double *seconds, gt_error *error);

/* One run on poisoned outputs, for a check. It gives all of a step_result but the memory. */
gt_status sampler_run(sampler *s, bool is_crowded, step_result *out, gt_error *error);

/* It leaves a long run alone, since its check has warmed it. In a crowded race the candidates keep
 * the GPU warm for each other, so one that only queues work needs just one run. */
gt_status sampler_warm(sampler *s, bool is_crowded, gt_error *error);

/* Times a prepare, if the plan has one, and a run. */
gt_status sampler_take(sampler *s, sample *out, gt_error *error);

/* The same, but it puts the latest unseen inputs in place just before the timed steps. A plan that
 * fails on those gets times of NaN. */
gt_status sampler_take_unseen(sampler *s, sample *out, gt_error *error);

/* The steps of a sample, with no pause before them for a profiler to see. */
gt_status sampler_capture(sampler *s, gt_error *error);

/* Gives the card's mean power over back-to-back runs, or NaN. It takes a third of a second. */
gt_status sampler_meter(sampler *s, double *watts, gt_error *error);
