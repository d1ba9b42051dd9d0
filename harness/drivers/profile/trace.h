/* One capture, read from the SQLite export of Nsight Systems. */
#pragma once

#include "harness/worker/protocol.h"

#include <jansson.h>

typedef enum part_kind { PART_KERNEL, PART_GRAPH, PART_COPY, PART_FILL, PART_STAGE } part_kind;

typedef struct event {
    double start, end; /* in seconds */
    double queued;     /* when the host asked for it */
    const char *name;
    int64_t number; /* a range's level, or the bytes of a copy */
    part_kind kind; /* of work on the GPU */
} event;

typedef struct events {
    event *items;
    size_t count;
} events;

typedef struct trace {
    environment machine; /* where it was made */
    int64_t seed;
    events ranges, calls; /* ours, and CUDA's; both by start */
    events work;          /* on the GPU, by when it was queued */
    json_t *names;        /* holds each name once, so equal names are equal pointers */
} trace;

/* `out` starts zeroed, and needs clearing even after a failure. */
gt_status trace_read(const char *path, const char *case_key, trace *out, gt_error *error);
void trace_clear(trace *t);

/* Those that the host began between the two times. */
events events_between(events all, double from, double to);
