/* Where the time of a captured prepare or run went. Pure functions of a trace. */
#pragma once

#include "harness/drivers/profile/trace.h"

/* Names belong to the trace. */
typedef struct part {
    part_kind kind;
    const char *name;
    int64_t calls;
    double gpu_s;  /* for a stage, of the work that it queued */
    double host_s; /* NaN but for a stage */
} part;

/* The host's time in calls that are not meant to wait, while earlier kernels ran. */
typedef struct stall {
    const char *call; /* "a copy"; NULL if there is none */
    const char *awaited;
    bool awaits_stage; /* and not a kernel, by its name */
    int64_t count;
    double seconds;
} stall;

typedef struct breakdown {
    const char *candidate, *phase;
    int captured; /* this is the one of those with the median span */
    double span_s, idle_s;
    int64_t launches, copies, copied_bytes, syncs, allocations;
    double allocating_s; /* the host's, less its waits */
    stall longest_stall;
    part *parts; /* the GPU's, longest first, and then the stages in order */
    size_t part_count;
} breakdown;

typedef struct breakdowns {
    breakdown *items; /* in the order of capture */
    size_t count;
} breakdowns;

const char *part_kind_name(part_kind kind);

breakdowns breakdowns_of(const trace *t);
void breakdowns_clear(breakdowns *list);
