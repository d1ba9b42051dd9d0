#include "variants/common/thread_scratch.h"

#include <omp.h>

gt_status thread_scratch_alloc(gt_plan *plan, size_t bytes, thread_scratch *out, gt_error *error) {
    enum { CACHE_LINE = 64 };
    out->each = (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    out->threads = omp_get_max_threads();
    return host_alloc(plan, out->each * (size_t)out->threads, &out->start, error);
}
