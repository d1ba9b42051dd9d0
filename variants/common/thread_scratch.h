/* Room on the host for each OpenMP thread, which the plan owns. */
#pragma once

#include "variants/common/variant.h"

typedef struct thread_scratch {
    char *start;
    size_t each;
    int threads;
} thread_scratch;

gt_status thread_scratch_alloc(gt_plan *plan, size_t bytes, thread_scratch *out, gt_error *error);

static inline void *thread_scratch_of(const thread_scratch *scratch, int thread) {
    return scratch->start + (size_t)thread * scratch->each;
}
