/* An operand that is not where the variant works has a mirror there. This file makes a plan's
 * mirrors, and copies operands to and from them. */
#pragma once

#include "harness/library/core/parcel.h"
#include "harness/library/core/staging.h"

/* Sets of roles. */
enum {
    FIXED = 1U << GT_FIXED,
    READ_EACH_RUN = 1U << GT_VARYING | 1U << GT_IN_PLACE,
    WRITTEN = 1U << GT_OUTPUT | 1U << GT_IN_PLACE,
    EVERYTHING = FIXED | READ_EACH_RUN | WRITTEN
};

typedef struct mirrors {
    gt_home home; /* where the variant works */
    int count;
    const gt_port *ports;
    gt_operand theirs[GT_MAX_OPERANDS]; /* the caller's layouts, as given to gt_plan_create */
    gt_operand ours[GT_MAX_OPERANDS];   /* the same on `home`; with pointers only where mirrored */
    staging *staging;
    parcel inputs, outputs; /* which hold the small mirrors of GT_VARYING and GT_OUTPUT operands */
} mirrors;

static inline bool has_role(const mirrors *m, int i, unsigned roles) {
    return roles >> m->ports[i].role & 1U;
}

static inline bool is_mirrored(const mirrors *m, int i) { return m->theirs[i].home != m->home; }

bool any_mirrored(const mirrors *m, unsigned roles);

/* Allocates the mirrors of an `m` that has its layouts, and any staging that they need.
 * `is_sliced` says that they will be copied a slice at a time. */
gt_status mirrors_alloc(mirrors *m, bool is_sliced, bool writes_once, resources *owned,
                        gt_error *error);

/* Gives the variant's view of the caller's operands: in its home, and with pointers only for
 * `roles`. Refuses operands that are not like those that the plan was made for. */
gt_status mirrors_view(const mirrors *m, const gt_operand *operands, unsigned roles,
                       gt_operand *view, gt_error *error);

/* Copy the mirrored operands with `roles` in to the view, and the written ones back out, in the
 * order of `stream`. Both lists may be narrowed to the same slice of a batch. */
gt_status mirrors_copy_in(const mirrors *m, const gt_operand *operands, const gt_operand *view,
                          unsigned roles, gt_stream stream, gt_error *error);
gt_status mirrors_copy_out(const mirrors *m, const gt_operand *operands, const gt_operand *view,
                           gt_stream stream, gt_error *error);

/* Waits until the copies on `stream` are complete, even where `status` is already a failure: once
 * a call has returned, its caller may reuse the memory. Gives the first failure. */
gt_status mirrors_wait(const mirrors *m, gt_stream stream, gt_status status, gt_error *error);
