/* Google Benchmark's flags. Those that set how long a benchmark runs are read here; see shim.h. */
#pragma once

#include "harness/util/alloc.h"

#include <gputune/status.h>
#include <regex.h>
#include <stdint.h>

typedef struct bench_flags {
    double min_time_s, warm_up_s;
    int64_t iterations; /* in place of min_time_s; or 0 */
    double wall_time_s; /* the most for one repetition */
    bool only_lists;
    char draft[32];  /* what the library writes in place of `out`, which is then replaced whole */
    const char *out; /* --benchmark_out, or NULL */
    regex_t filter;
    bool has_filter, is_negated;
} bench_flags;

/* Reads the flags and their BENCHMARK_ variables, and starts the library with the rest. `wall_time`
 * may be NULL. `out` starts zeroed, and needs clearing even after a failure. */
gt_status bench_flags_read(const strings *given, const char *wall_time, bench_flags *out,
                           gt_error *error);
void bench_flags_clear(bench_flags *flags);

/* Whether the filter lets a benchmark of this name run. */
bool bench_flags_select(const bench_flags *flags, const char *name);
