/* The stack of memory and handles that a plan owns, so that variants need no clean-up code. */
#pragma once

#include <gputune/plan.h>

typedef struct resources {
    struct resource *top;
    size_t depth;
    size_t bytes[2], peak_bytes[2]; /* by gt_home */
} resources;

gt_status resources_alloc(resources *owned, gt_memory memory, size_t bytes, void **out,
                          gt_error *error);
gt_status resources_own(resources *owned, void *handle, gt_release *release, gt_error *error);

/* A stream that does not wait for the default one, and an event that keeps no time. */
struct CUevent_st;
gt_status resources_stream(resources *owned, gt_stream *out, gt_error *error);
gt_status resources_event(resources *owned, struct CUevent_st **out, gt_error *error);

/* Releases everything above `depth`, and returns the first failure. */
gt_status resources_unwind(resources *owned, size_t depth, gt_error *error);

/* Releases one resource, which must lie above `depth`. */
gt_status resources_release(resources *owned, size_t depth, const void *handle, gt_error *error);
