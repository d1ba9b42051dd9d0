/* The operation `rig`: y = k a and total += a, on vectors of doubles. Its variants misbehave on
 * purpose. */
#pragma once

#include <gputune/gputune.h>
#include <signal.h>

enum { RIG_K, RIG_A, RIG_Y, RIG_TOTAL };

extern const gt_op rig_op;

/* The first value of the `a` that was generated last. */
extern double rig_last_filled;

/* The operation `copy`, with its one variant. */
gt_status add_copy(gt_registry *registry, gt_error *error);

/* Each ends with a NULL name. plugin.c fills in their sizes, descriptions and revisions. */
extern const gt_variant rig_host_variants[], rig_device_variants[], rigged_gemm_variants[];

static inline double *rig_values(const gt_operand *operands, int which) {
    return operands[which].data[GT_VALUES];
}

/* Whether the first value of `a` is not the one in *last, which then gets it. */
static inline bool is_new_input(double *last, double first_value) {
    const bool is_new = *last != first_value;
    *last = first_value;
    return is_new;
}

static inline void die_of(int number) {
    signal(number, SIG_DFL);
    raise(number);
}
